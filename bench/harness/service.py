"""What each variant costs a Spring Boot service: to start, for its first requests, for a warm one, and in memory."""
import socket
import subprocess
import sys
import time
from statistics import mean

from .measure import Settings, print_table
from .turns import Fork, Ratios, rows, started, warm_costs
from .variants import PLAIN, flags_of

# One turn, in curl's notation for a range.
PETCLINIC = ["/owners/1?[1-40]", "/owners/1/pets/new?[1-20]", "/vets.html?[1-40]", "/vets?[1-40]"]
COLD_TURNS = 7


class Service(Fork):
    def __init__(self, settings: Settings, flags: list[str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            host, port = free.getsockname()
        heap = ["-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]
        arguments = ["-jar", settings.service or "", f"--server.address={host}", f"--server.port={port}"]
        super().__init__(settings.java(None, *heap, *flags, *arguments), stdout=subprocess.DEVNULL)
        self.urls = [f"http://{host}:{port}{path}" for path in settings.requests or PETCLINIC]
        while not is_listening(host, port):
            if self.process.poll() is not None:
                sys.exit(f"{self.process.args} ended before it listened")
            time.sleep(0.1)
        self.wait_until_idle()
        self.start = self.cpu()
        for _ in range(COLD_TURNS):
            self.work()
        self.wait_until_idle()
        self.cold = self.cpu() - self.start

    def work(self) -> None:
        subprocess.run(["curl", "-sSf", "--fail-early", "--noproxy", "*", *self.urls], stdout=subprocess.DEVNULL, check=True)

    def end(self) -> None:
        self.process.terminate()
        self.process.wait()


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


def service(settings: Settings) -> None:
    if not settings.service:
        return print("\nThe service is skipped: give --service the jar of Spring PetClinic.")
    flags = flags_of(settings, PLAIN + settings.variants, lambda flags: Service(settings, flags).end())
    with started(flags, settings.runs, lambda flags: Service(settings, flags)) as running:
        costs = [{name: [fork.start for fork in forks] for name, forks in running.items()},
                 {name: [fork.cold for fork in forks] for name, forks in running.items()},
                 warm_costs(running, warm_up_turns=20)]
        mb = {name: mean(fork.resident_mb() for fork in forks) for name, forks in running.items()}
    memory = [*(f"{size - mb['plain']:+.0f} MB" for size in mb.values()), ""]
    print_table(f"A service's CPU time over the plain JVM's, JDK {settings.jdk.version}, {settings.runs} forks",
                ["", "start", f"first {COLD_TURNS} turns", "warm", "memory"],
                rows(list(flags), [*(Ratios.of(it).column() for it in costs), memory]))
    print("\nPlain, in seconds:", ", ".join(f"{mean(it['plain']):.3f}" for it in costs))
