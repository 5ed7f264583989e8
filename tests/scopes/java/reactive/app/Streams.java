package app;

import static app.Http.ask;
import static app.Http.tick;

import java.net.Socket;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.*;
import org.springframework.http.HttpStatus;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.server.*;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.*;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** WebFlux. The filter takes one step in each request. */
@Configuration
@EnableAutoConfiguration
public class Streams {
    /** With one connection, requests queue for it, and each hands it to the next. */
    static final WebClient CLIENT = WebClient.builder()
            .clientConnector(new ReactorClientHttpConnector(HttpClient.create(ConnectionProvider.builder("one").maxConnections(1).pendingAcquireMaxCount(-1).build())))
            .build();
    static final Sinks.One<String> NEWS = Sinks.one();
    static final Semaphore SUBSCRIBED = new Semaphore(0), CANCELLED = new Semaphore(0);

    @Bean
    WebFilter guard() {
        return (exchange, chain) -> {
            tick(1);
            if (!exchange.getRequest().getQueryParams().containsKey("stranger")) return chain.filter(exchange.mutate().build());
            exchange.getResponse().setStatusCode(HttpStatus.UNAUTHORIZED);
            return Mono.empty();
        };
    }

    static Mono<String> fetch(int steps) {
        return CLIENT.get().uri("http://127.0.0.1:" + Http.port + "/stock/1").retrieve().bodyToMono(String.class).map(it -> tick(steps));
    }

    @RestController
    static class Handlers {
        @GetMapping("/stock/{id}") String stock() { return tick(2); }

        @GetMapping("/hops") Mono<String> hops() {
            return Mono.just(10).publishOn(Schedulers.boundedElastic()).map(Http::tick).delayElement(Duration.ofMillis(100)).map(it -> tick(20));
        }

        @GetMapping("/apples") Mono<String> apples() { return fetch(100); }

        @GetMapping("/pears") Mono<String> pears() { return fetch(10_000); }

        @GetMapping("/callback") Mono<String> callback() {
            Mono<Integer> one = Mono.create(sink -> Http.CALLBACKS.add(() -> { Http.pause(20); sink.success(30); }));
            Flux<Integer> many = Flux.create(sink -> Http.CALLBACKS.add(() -> { Http.pause(20); sink.next(100).next(200).complete(); }));
            return one.map(Http::tick).thenMany(many).map(Http::tick).last();
        }

        @GetMapping("/poll") Mono<String> poll() {
            return NEWS.asMono().map(it -> tick(40)).zipWith(Mono.fromCallable(() -> { SUBSCRIBED.release(); return ""; }), String::concat);
        }

        @PostMapping("/publish") String publish() { NEWS.tryEmitValue(""); return tick(50); }

        @GetMapping("/ticks") Flux<String> ticks() { return Flux.interval(Duration.ofMillis(5)).onBackpressureBuffer().take(3).map(it -> tick(20)); }

        @GetMapping(path = "/endless", produces = "text/event-stream") Flux<String> endless() {
            return Flux.interval(Duration.ofMillis(5)).onBackpressureDrop().map(String::valueOf).doFinally(it -> CANCELLED.release());
        }
    }

    @Bean
    RouterFunction<ServerResponse> functions() {
        return RouterFunctions.route().path("/fn", it -> it.GET("/{id}", request -> ServerResponse.ok().bodyValue(tick(70)))).build();
    }

    public static void main(String[] flags) throws Exception {
        Http.startCallbacks();
        try (ConfigurableApplicationContext spring = SpringApplication.run(Streams.class, flags)) {
            Http.port = Integer.parseInt(spring.getEnvironment().getProperty("local.server.port"));
            List<Socket> open = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                for (String path : new String[] {"/apples", "/pears", "/hops"}) open.add(Http.send("GET " + path));
            }
            for (Socket socket : open) Http.expect(200, socket);
            ask(200, "GET /callback", "GET /ticks", "GET /fn/1");
            ask(404, "GET /secret/2", "POST /secret/3");
            ask(401, "GET /stock/4?stranger");

            Socket poll = Http.send("GET /poll");
            SUBSCRIBED.acquire();
            ask(200, "POST /publish");
            Http.expect(200, poll);

            try (Socket leaving = Http.send("GET /endless")) {
                leaving.getInputStream().read();
            }
            if (!CANCELLED.tryAcquire(1, TimeUnit.MINUTES)) throw new AssertionError("the server goes on");
        }
        System.exit(0);
    }
}
