//! Work that the first test to need it does for all, and that is therefore kept out of every scope.

/// Beside class initialisers and class loaders: classes, and the starts of their methods' names.
const METHODS: &[(&str, &[&str])] = &[
    // These matter only while some of the JDK has probes. Each fills a cache or generates code.
    (
        "java.lang.Class",
        &[
            "privateGetDeclared",
            "privateGetPublicMethods",
            "createAnnotationData",
            "enumConstantDirectory",
            "getEnumConstantsShared",
        ],
    ),
    ("java.lang.ClassLoader", &["loadClass", "findNative"]),
    ("java.lang.invoke.LambdaForm", &["compileToBytecode", "customize"]),
    ("java.lang.invoke.MethodHandleNatives", &["link", "findMethodHandleType"]),
    ("java.lang.reflect.Proxy", &["getProxyConstructor", "getProxyClass0"]),
    ("java.util.ResourceBundle", &["getBundleImpl"]),
    ("jdk.internal.reflect.MethodAccessorGenerator", &["generate"]),
    (
        "jdk.internal.reflect.ReflectionFactory",
        &["newMethodAccessor", "newConstructorAccessor", "newFieldAccessor"],
    ),
    ("sun.instrument.InstrumentationImpl", &["transform"]),
    ("sun.reflect.MethodAccessorGenerator", &["generate"]),
    ("sun.reflect.annotation.AnnotationParser", &["parseAnnotations"]),
    ("sun.util.locale.provider.LocaleProviderAdapter", &["getAdapter"]),
    // Frameworks that start on first use.
    ("groovy.lang.MetaClassImpl", &["initialize"]),
    ("org.codehaus.groovy.reflection.ClassInfo", &["getMetaClassUnderLock"]),
    ("org.codehaus.groovy.runtime.callsite.CallSiteArray", &["createCall"]),
    ("org.codehaus.groovy.vmplugin.v8.Selector$MethodSelector", &["setCallSiteTarget"]),
    ("io.mockk.impl.instantiation.AbstractMockFactory", &["mockk", "spyk"]),
    ("org.easymock.internal.MocksControl", &["createMock"]),
    ("org.hibernate.jpa.HibernatePersistenceProvider", &["createEntityManagerFactory"]),
    ("org.mockito.internal.MockitoCore", &["mock"]),
    ("org.springframework.boot.SpringApplication", &["run"]),
    ("org.springframework.context.support.AbstractApplicationContext", &["refresh"]),
    ("org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate", &["loadContext"]),
    // Once any test has mocked a class, each of its methods asks whether it runs on a mock, in all later tests.
    ("org.mockito.internal.creation.bytebuddy.MockMethodAdvice", &["is"]),
    ("org.mockito.internal.creation.bytebuddy.inject.MockMethodDispatcher", &["get", "is"]),
];

pub fn is_listed(class: &str) -> bool {
    METHODS.iter().any(|it| it.0 == class)
}

pub const CLASS_LOADER: &str = "java.lang.ClassLoader";

pub fn loads_a_class(method: &str, descriptor: &str) -> bool {
    method == "loadClass"
        && descriptor.starts_with("(Ljava/lang/String;")
        && descriptor.ends_with(")Ljava/lang/Class;")
}

pub fn is_one_time(class: &str, method: &str, descriptor: &str) -> bool {
    method == "<clinit>"
        || loads_a_class(method, descriptor)
        || METHODS
            .iter()
            .any(|(name, starts)| *name == class && starts.iter().any(|it| method.starts_with(it)))
}
