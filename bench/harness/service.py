"""What each variant costs a Spring Boot service: to start, for its first requests, for a warm one, and in memory."""
import signal
import socket
import subprocess
import sys
from statistics import mean

from .measure import Settings, print_table
from .turns import Fork, Ratios, batch_sizes, in_slices, joined, print_forks, rows, started, warm_costs
from .variants import PLAIN, flags_of

# One turn, in curl's notation for a range.
PETCLINIC = ["/owners/1?[1-40]", "/owners/1/pets/new?[1-20]", "/vets.html?[1-40]", "/vets?[1-40]"]
COLD_TURNS = 7


class Service(Fork):
    def __init__(self, settings: Settings, flags: list[str]) -> None:
        # It stays bound, so that a JVM that starts meanwhile is not given the same port.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        host, port = self.reservation.getsockname()
        heap = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]
        arguments = ["-jar", settings.service or "", f"--server.address={host}", f"--server.port={port}"]
        super().__init__(settings.java(None, *heap, *flags, *arguments), stdout=subprocess.DEVNULL)
        self.urls = [f"http://{host}:{port}{path}" for path in settings.requests or PETCLINIC]
        self.first_client: subprocess.Popen[bytes] | None = None

    def is_listening(self) -> bool:
        if self.has_ended():
            sys.exit(f"{self.process.args} ended before it listened")
        return is_listening(*self.reservation.getsockname())

    def client(self, turns: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(["curl", "-sSf", "--fail-early", "--noproxy", "*", *self.urls * turns], stdout=subprocess.DEVNULL)

    def has_served_the_first_turns(self) -> bool:
        self.first_client = self.first_client or self.client(COLD_TURNS)
        return self.has_served(self.first_client.poll())

    def work(self) -> None:
        self.has_served(self.client(1).wait())

    def has_served(self, client_status: int | None) -> bool:
        if client_status:
            sys.exit(f"{self.process.args} failed a request")
        return client_status == 0


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


def run_once(settings: Settings, flags: list[str]) -> None:
    """A start, the first requests, and an orderly end."""
    with started({"": flags}, 1, lambda flags: Service(settings, flags)) as running:
        in_slices(running, Service.is_listening)
        in_slices(running, Service.has_served_the_first_turns)
        running[""][0].signal(signal.SIGTERM)
        in_slices(running, Service.has_ended)


def service(settings: Settings) -> None:
    if not settings.service:
        return print("\nThe service is skipped: give --service the jar of Spring PetClinic.")
    flags = flags_of(settings, PLAIN + settings.variants, lambda flags: run_once(settings, flags))
    batches, sizes = [], []
    for forks in batch_sizes(len(flags), settings.runs):
        with started(flags, forks, lambda flags: Service(settings, flags)) as running:
            batches.append({"start": in_slices(running, Service.is_listening),
                            f"first {COLD_TURNS} turns": in_slices(running, Service.has_served_the_first_turns),
                            "warm": warm_costs(running, warm_up_turns=20, turns=32)})
            sizes += [(name, fork.resident_mb()) for name, some in running.items() for fork in some]
    costs = {phase: joined([batch[phase] for batch in batches]) for phase in batches[0]}
    mb = {name: mean(size for of, size in sizes if of == name) for name in flags}
    for phase, forks in costs.items():
        print_forks(phase, forks)
    memory = [*(f"{size - mb['plain']:+.0f} MB" for size in mb.values()), ""]
    print_table(f"A service's CPU time over the plain JVM's, JDK {settings.jdk.version}, {settings.runs} forks",
                ["", *costs, "memory"], rows(list(flags), [*(Ratios.of(it).column() for it in costs.values()), memory]))
