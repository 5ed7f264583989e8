package app;

import static app.Http.ask;
import static app.Http.tick;

import jakarta.servlet.*;
import jakarta.servlet.http.*;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.IOException;
import java.net.Socket;
import java.util.*;
import java.util.concurrent.*;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.*;
import org.springframework.stereotype.Controller;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.config.annotation.*;
import org.springframework.web.servlet.function.*;

/** Spring MVC, JAX-RS and plain servlets in one container. The filter takes one step in each request. */
@Configuration
@EnableAutoConfiguration
public class Site implements WebMvcConfigurer {
    static final BlockingQueue<DeferredResult<Book>> POLLS = new LinkedBlockingQueue<>();

    static final Filter GUARD = (request, response, chain) -> {
        tick(1);
        if (request.getParameter("stranger") != null) ((HttpServletResponse) response).sendError(401);
        else if (request.getParameter("login") != null) ((HttpServletResponse) response).sendRedirect("/login");
        else chain.doFilter(request, response);
    };

    public static class Book {
        public String getTitle() { return tick(100); }
    }

    @Controller
    static class Pages {
        @GetMapping({"/books/{id}", "/titles/{id}"}) @ResponseBody Book book() { tick(10); return new Book(); }

        @GetMapping("/old/{id}") String old() { tick(20); return "forward:/books/1"; }

        @GetMapping("/broken") String broken() { throw new IllegalStateException("meant"); }

        @GetMapping("/later") @ResponseBody Callable<Book> later() {
            return () -> { Http.pause(100); tick(30); return new Book(); };
        }

        @GetMapping("/poll") @ResponseBody DeferredResult<Book> poll() {
            DeferredResult<Book> result = new DeferredResult<>();
            POLLS.add(result);
            return result;
        }

        @PostMapping("/publish") @ResponseBody String publish() throws InterruptedException {
            POLLS.take().setResult(new Book());
            return tick(40);
        }
    }

    /** Spring Boot's error controller renders it. */
    @Bean
    View error() {
        return new View() {
            public String getContentType() { return "text/html"; }

            public void render(Map<String, ?> model, HttpServletRequest request, HttpServletResponse response) { tick(1000); }
        };
    }

    @Bean
    RouterFunction<ServerResponse> functions() {
        return RouterFunctions.route().path("/fn", it -> it.GET("/{id}", request -> ServerResponse.ok().body(tick(50)))).build();
    }

    @Override
    public void addViewControllers(ViewControllerRegistry views) {
        views.addRedirectViewController("/moved/{id}", "/books/1");
        views.addRedirectViewController("/", "/books/1");
    }

    @Path("shelves/{shelf}")
    public static class Shelf {
        @GET public String read() { return tick(60); }

        @Path("rows/{row}") public Row row() { return new Row(); }
    }

    public static class Row {
        @GET @Path("label") public String label() { return tick(70); }
    }

    public static class Api extends jakarta.ws.rs.core.Application {
        @Override public Set<Class<?>> getClasses() { return Collections.singleton(Shelf.class); }
    }

    static class Plain extends HttpServlet {
        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
            tick(2);
            if (request.getDispatcherType() != DispatcherType.REQUEST) return;
            if (request.getParameter("onward") != null) {
                request.getRequestDispatcher("/exact").include(request, response);
                request.getRequestDispatcher("/books/1").forward(request, response);
            }
            if (request.getParameter("async") != null) {
                AsyncContext async = request.startAsync();
                async.start(() -> { Http.pause(100); tick(4); async.dispatch("/exact"); });
            }
        }
    }

    @Bean
    ServletContextInitializer servlets() {
        return context -> {
            FilterRegistration.Dynamic guard = context.addFilter("guard", GUARD);
            guard.setAsyncSupported(true);
            guard.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), false, "/*");
            ServletRegistration.Dynamic plain = context.addServlet("plain", new Plain());
            plain.setAsyncSupported(true);
            plain.addMapping("/files/*", "/jobs/*", "*.do", "/exact");
            ServletRegistration.Dynamic api = context.addServlet("api", System.getProperty("jax-rs"));
            api.setInitParameter("jakarta.ws.rs.Application", Api.class.getName());
            api.setInitParameter("resteasy.servlet.mapping.prefix", "/api");
            api.addMapping("/api/*");
        };
    }

    public static void main(String[] flags) throws Exception {
        System.setProperty("server.servlet.context-path", "/shop");
        try (ConfigurableApplicationContext spring = SpringApplication.run(Site.class, flags)) {
            Http.port = Integer.parseInt(spring.getEnvironment().getProperty("local.server.port"));
            // The container's thread for the first goes straight on to the others.
            Http.expect(200, Http.send("GET /shop/later", "GET /shop/books/1", "GET /shop/books/2"));
            ask(200, "GET /shop/titles/3", "GET /shop/old/4", "GET /shop/fn/5");
            ask(302, "GET /shop/moved/6", "GET /shop/", "GET /shop/books/7?login");
            ask(500, "GET /shop/broken");
            ask(404, "GET /shop/secret/8", "POST /shop/secret/9");
            ask(401, "GET /shop/books/10?stranger", "GET /shop/files/11?stranger");
            Socket poll = Http.send("GET /shop/poll");
            ask(200, "POST /shop/publish");
            Http.expect(200, poll);
            ask(200, "PUT /shop/files/12", "GET /shop/13.do?onward", "GET /shop/exact", "SECRET /shop/exact", "GET /shop/jobs/14?async");
            ask(200, "GET /shop/api/shelves/15", "GET /shop/api/shelves/16/rows/17/label");
        }

        MockMvc mock = MockMvcBuilders.standaloneSetup(new Pages()).addFilters(GUARD).build();
        mock.perform(MockMvcRequestBuilders.get("/books/18"));
        mock.perform(MockMvcRequestBuilders.asyncDispatch(mock.perform(MockMvcRequestBuilders.get("/later")).andReturn()));
        System.exit(0);
    }
}
