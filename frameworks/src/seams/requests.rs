//! Where a request enters a server, where its route is matched, and where its response is complete.

use super::routes::Stage;
use super::{Place, at, in_kin_of};
use Step::*;

/// The way from a call to a value: `this`, `first`, `second`, `result` or `thrown`, and then members, with spaces
/// between them. A member is a `field`, a `field*` that is followed for as long as there is one, a `getter()` or a
/// `getter(text)`. Where versions differ, `|` parts the ways to try.
pub type Path = &'static str;

/// A seam's steps run in order, until one cannot. A key is the object that stands for the request.
#[derive(Clone, Copy)]
pub enum Step {
    /// The call works for the key's request. If there is none, but a verb, one begins.
    Door {
        key: Path,
        verb: Path,
    },
    /// The same, unless the call is in a request already.
    InnerDoor {
        key: Path,
        verb: Path,
    },
    /// The call works for the key's request, if there is one.
    Join(Path),
    /// This stands for the thread's request too.
    Tie(Path),
    /// The response is complete, if this is the key that the request began with.
    End {
        key: Path,
        status: Path,
    },

    /// The rest is done as the method exits.
    Exit,
    /// The same, but only if this call took the thread into the request.
    Leave,
    If(Path),
    Unless(Path),

    Reach(Stage),
    Verb(Path),
    /// The container has chosen a servlet.
    Servlet {
        context: Path,
        mapping: Path,
    },
    /// The same, by a `MappingMatch` and the servlet's path. To ask for the mapping would run code in the program's stead.
    MatchedServlet {
        context: Path,
        kind: Path,
        path: Path,
    },
    /// The server has chosen the handler of all paths with this start.
    Prefix(Path),
    /// The framework has matched this route.
    Route(Path),
    /// It has matched a further part of one, if the path leads anywhere.
    Part(Path),
    /// Those parts are the route.
    Matched,
    Forward,
    ErrorPage,
    /// No further route will be matched.
    Settle {
        status: Path,
    },
}

const COYOTE_ADAPTER: &str = "org.apache.catalina.connector.CoyoteAdapter";
const JETTY_INVOKER: &str = "*jetty.server.internal.HttpChannelState$HandlerInvoker";
const NETTY_EXCHANGE: &str = "reactor.netty.http.server.HttpServerOperations";
const NETTY_END: Step = End { key: "this", status: "this nettyResponse status code" };
const JDK_END: &[Step] = &[End { key: "first", status: "first rcode" }];
const URL_MAPPING: &str = "org.springframework.web.servlet.handler.AbstractUrlHandlerMapping";
const WEBFLUX_DISPATCHER: &str = "org.springframework.web.reactive.DispatcherHandler";
/// An exchange may be wrapped, but keeps its attributes.
const WEBFLUX_KEY: Path = "first delegate* attributes";
const WEBFLUX_ROUTE: Path = "first delegate* attributes get(org.springframework.web.reactive.HandlerMapping.bestMatchingPattern) patternString";
const FUNCTION_ROUTE: Path = "first delegate* attributes get(org.springframework.web.reactive.function.server.RouterFunctions.matchingPattern) patternString";
const FUNCTION_MATCHED: &[Step] = &[If(FUNCTION_ROUTE), Reach(Stage::Router), Route(FUNCTION_ROUTE)];
const JERSEY_ROUTING: &str = "org.glassfish.jersey.server.internal.routing.UriRoutingContext";
const JERSEY_RESPONDER: &str = "org.glassfish.jersey.server.ServerRuntime$Responder";

#[rustfmt::skip]
pub const SEAMS: &[(Place, &[Step])] = &[
    // Tomcat.
    (at(COYOTE_ADAPTER, "service", "("), &[Door { key: "first", verb: "first method|first methodMB toString()" }]),
    (at(COYOTE_ADAPTER, "asyncDispatch", "("), &[Join("first")]),
    (at("org.apache.coyote.AbstractProcessor", "asyncPostProcess", "("), &[Join("this request")]),
    (at("org.apache.catalina.connector.Request", "recycle", "()"), &[End { key: "this coyoteRequest", status: "this coyoteRequest response status" }]),
    // For a wildcard of JSPs, Tomcat gives the request's own path as the mapping.
    (at("org.apache.catalina.core.StandardContextValve", "invoke", "("), &[
        Unless("first mappingData jspWildCard"),
        MatchedServlet { context: "first mappingData context path", kind: "first mappingData matchType name", path: "first mappingData wrapperPath toString()" },
    ]),
    (at("org.apache.catalina.core.ApplicationDispatcher", "invoke", "("), &[Forward]),
    (at("org.apache.catalina.core.StandardHostValve", "custom", "("), &[ErrorPage]),

    // Jetty 9 to 11.
    (at("*jetty.server.HttpChannel", "handle", "()"), &[Door { key: "this", verb: "this _request _metaData _method" }]),
    (at("*jetty.server.HttpChannel", "onCompleted", "()"), &[End { key: "this", status: "this _response _status" }]),
    (at("*jetty.server.Dispatcher", "error", "("), &[ErrorPage]),
    // Jetty 12, which has a package for each version of the servlet API.
    (at(JETTY_INVOKER, "run", "()"), &[Door { key: "this this$0 _request", verb: "this this$0 _request _metaData _method" }]),
    (at(JETTY_INVOKER, "completeStream", "("), &[End { key: "this this$0 _request", status: "this this$0 _response _status" }]),
    (at("*jetty.server.internal.HttpChannelState", "completeStream|recycle", "("), &[End { key: "this _request", status: "this _response _status" }]),
    (at("*.servlet.ServletChannel", "associate", "*Callback;)V"), &[Tie("this")]),
    (at("*.servlet.ServletChannel", "handle", "()"), &[Join("this")]),
    (at("*.servlet.Dispatcher", "error", "("), &[ErrorPage]),
    (at("*.nested.HttpChannel", "onRequest", "("), &[Tie("this")]),
    (at("*.nested.HttpChannel", "handle", "()"), &[Join("this")]),
    (at("*.nested.Dispatcher", "error", "("), &[ErrorPage]),
    // Any Jetty.
    (at("*.servlet.ServletHandler", "getMatchedServlet|getMappedServlet|getHolderEntry", "("), &[Exit, Servlet {
        context: "this _contextHandler _contextPath|this _servletContextHandler _contextPath|this _contextHandler _coreContextHandler _contextPath",
        mapping: "result pathSpec getDeclaration()|result _pathSpec getDeclaration()",
    }]),

    // Undertow.
    (at("io.undertow.server.Connectors", "executeRootHandler", "("), &[Door { key: "second", verb: "second requestMethod toString()" }]),
    (at("io.undertow.server.HttpServerExchange", "invokeExchangeCompleteListeners", "("), &[End { key: "this", status: "this getStatusCode()" }]),
    (at("io.undertow.servlet.handlers.ServletInitialHandler", "dispatchRequest", "("), &[Servlet {
        context: "second deployment deploymentInfo contextPath",
        mapping: "second originalServletPathMatch servletChain pattern",
    }]),
    (at("io.undertow.servlet.spec.RequestDispatcherImpl", "error", "("), &[ErrorPage]),

    (in_kin_of("jakarta.servlet.Servlet", "service", "(Ljakarta/servlet/ServletRequest;"), &[Reach(Stage::Servlet)]),
    (in_kin_of("javax.servlet.Servlet", "service", "(Ljavax/servlet/ServletRequest;"), &[Reach(Stage::Servlet)]),

    // The JDK's server.
    (at("com.sun.net.httpserver.Filter$Chain", "doFilter", "("), &[
        InnerDoor { key: "first impl", verb: "first impl method" }, Prefix("first impl connection context path"),
        Leave, Settle { status: "first impl rcode" }, If("thrown"), End { key: "first impl", status: "first impl rcode" },
    ]),
    (at("sun.net.httpserver.WriteFinishedEvent", "<init>", "("), JDK_END),
    (at("sun.net.httpserver.Event$WriteFinished", "<init>", "("), JDK_END),
    (at("sun.net.httpserver.ExchangeImpl", "close", "()"), &[Exit, End { key: "this", status: "this rcode" }]),
    (at("sun.net.httpserver.ServerImpl$Exchange", "reject", "("), &[InnerDoor { key: "this", verb: "first" }, Leave, End { key: "this", status: "" }]),

    // Reactor Netty. Only a request's first message has a verb.
    (at(NETTY_EXCHANGE, "onInboundNext", "("), &[Door { key: "this", verb: "second method toString()" }]),
    (at(NETTY_EXCHANGE, "onInboundClose", "("), &[Join("this")]),
    (at(NETTY_EXCHANGE, "withWebsocketSupport", "("), &[NETTY_END]),
    (at("reactor.netty.channel.ChannelOperations", "terminate", "()"), &[NETTY_END]),

    // Spring MVC. Its attribute for the route may hold the request's own path, so this reads what was matched.
    (at("org.springframework.web.servlet.DispatcherServlet", "doService", "("), &[
        InnerDoor { key: "first", verb: "first request* getMethod()" }, Reach(Stage::Router), Leave, End { key: "first", status: "" },
    ]),
    (at("org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping", "handleMatch", "(Lorg/"), &[
        Route("first pathPatternsCondition patterns first() patternString|first patternsCondition patterns iterator() next()"),
    ]),
    (at(URL_MAPPING, "lookupHandler", "("), &[Exit, Route("result interceptorList iterator() next() bestMatchingPattern")]),
    (at(URL_MAPPING, "getRootHandler", "("), &[If("this rootHandler"), Matched]),
    (at("org.springframework.web.servlet.function.support.RouterFunctionMapping", "getHandlerInternal", "("), &[
        Exit, If("result"), Route("first request* getAttribute(org.springframework.web.servlet.HandlerMapping.bestMatchingPattern) patternString*"),
    ]),
    (at("org.springframework.web.filter.HiddenHttpMethodFilter$HttpMethodRequestWrapper", "<init>", "("), &[Verb("second")]),
    (at("org.springframework.mock.web.MockFilterChain", "doFilter", "("), &[
        InnerDoor { key: "first", verb: "first method" }, Leave, Unless("first asyncStarted"), End { key: "first", status: "second response* status" },
    ]),

    // WebFlux. On a servlet container, its own filters come after the servlet.
    (at("org.springframework.web.server.adapter.HttpWebHandlerAdapter", "createExchange", "("), &[Reach(Stage::Filters), Exit, Tie("result delegate* attributes")]),
    (at(WEBFLUX_DISPATCHER, "handle", "("), &[Join(WEBFLUX_KEY), Reach(Stage::Router)]),
    (at(WEBFLUX_DISPATCHER, "invokeHandler|handleRequestWith", "("), &[Join(WEBFLUX_KEY), Route(WEBFLUX_ROUTE)]),
    // Functions can be served without the dispatcher.
    (at("org.springframework.web.reactive.function.server.DefaultServerResponseBuilder$AbstractServerResponse", "writeTo", "("), FUNCTION_MATCHED),
    (at("org.springframework.web.server.handler.ResponseStatusExceptionHandler", "handle", "("), FUNCTION_MATCHED),

    // Jersey.
    (at("org.glassfish.jersey.server.ServerRuntime", "process", "("), &[InnerDoor { key: "first", verb: "first httpMethod" }, Tie("first"), Reach(Stage::Router)]),
    (at(JERSEY_ROUTING, "pushTemplates", "("), &[Part("first template"), Part("second template")]),
    (at(JERSEY_ROUTING, "setEndpoint", "("), &[Matched]),
    (at(JERSEY_RESPONDER, "process", "("), &[Join("this processingContext request")]),
    (at(JERSEY_RESPONDER, "release", "("), &[Exit, End { key: "this processingContext request", status: "" }]),

    // RESTEasy.
    (at("org.jboss.resteasy.core.SynchronousDispatcher", "invoke|invokePropagateNotFound", "*HttpResponse;)V"), &[
        InnerDoor { key: "first", verb: "first httpMethod" }, Reach(Stage::Router), Leave, End { key: "first", status: "" },
    ]),
    (at("org.jboss.resteasy.core.ResourceLocatorInvoker", "invokeOnTargetObject", "("), &[Part("this method fullpath")]),
    (at("org.jboss.resteasy.core.ResourceMethodInvoker", "invokeOnTarget", "("), &[Part("this method fullpath"), Matched]),

    // CXF.
    (at("org.apache.cxf.jaxrs.interceptor.JAXRSInInterceptor", "handleMessage", "("), &[Reach(Stage::Router)]),
    (at("org.apache.cxf.jaxrs.utils.JAXRSUtils", "pushOntoStack", "("), &[
        Part("first classResourceInfo uriTemplate template"), Part("first uriTemplate template"), If("first httpMethod"), Matched,
    ]),
];
