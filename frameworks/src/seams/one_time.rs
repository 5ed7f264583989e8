//! Work that the first test or request to need it does for all, and that is therefore kept out of every scope. So are
//! class initialisers.

use super::{Place, at, in_kin_of};

const CLASS_LOADER: &str = "java.lang.ClassLoader";

const fn any(class: &'static str, methods: &'static str) -> (Place, ()) {
    (at(class, methods, "("), ())
}

pub const SEAMS: &[(Place, ())] = &[
    (in_kin_of(CLASS_LOADER, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"), ()),
    (in_kin_of(CLASS_LOADER, "loadClass", "(Ljava/lang/String;Z)Ljava/lang/Class;"), ()),
    // The JDK links a call, or generates code.
    any(CLASS_LOADER, "findNative*"),
    any("java.lang.invoke.LambdaForm", "compileToBytecode|customize"),
    any("java.lang.invoke.MethodHandleNatives", "link*|findMethodHandleType"),
    any("jdk.internal.reflect.MethodAccessorGenerator", "generate*"),
    any(
        "jdk.internal.reflect.ReflectionFactory",
        "newMethodAccessor|newConstructorAccessor|newFieldAccessor",
    ),
    any("sun.instrument.InstrumentationImpl", "transform"),
    any("sun.reflect.MethodAccessorGenerator", "generate*"),
    // So does Groovy.
    any("groovy.lang.MetaClassImpl", "initialize"),
    any("org.codehaus.groovy.reflection.ClassInfo", "getMetaClassUnderLock"),
    any("org.codehaus.groovy.runtime.callsite.CallSiteArray", "createCall*"),
    any("org.codehaus.groovy.vmplugin.v8.Selector$MethodSelector", "setCallSiteTarget"),
    // Frameworks that start on first use.
    any("io.mockk.impl.instantiation.AbstractMockFactory", "mockk*|spyk*"),
    any("org.easymock.internal.MocksControl", "createMock*"),
    any("org.hibernate.jpa.HibernatePersistenceProvider", "createEntityManagerFactory*"),
    any("org.mockito.internal.MockitoCore", "mock*"),
    any("org.springframework.boot.SpringApplication", "run*"),
    any("org.springframework.context.support.AbstractApplicationContext", "refresh*"),
    any("org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate", "loadContext*"),
    // Once any test has mocked a class, each of its methods asks whether it runs on a mock, in all later tests.
    any("org.mockito.internal.creation.bytebuddy.MockMethodAdvice", "is*"),
    any("org.mockito.internal.creation.bytebuddy.inject.MockMethodDispatcher", "get*|is*"),
];

/// These run again and again, and only fill a cache the first time. They are worth a hook while the JDK has probes.
pub const CACHES: &[(Place, ())] = &[
    any("java.lang.Class", "privateGetDeclared*|privateGetPublicMethods|createAnnotationData"),
    any("java.lang.Class", "enumConstantDirectory|getEnumConstantsShared"),
    any("java.lang.reflect.Proxy", "getProxyConstructor|getProxyClass0"),
    any("java.util.ResourceBundle", "getBundleImpl"),
    any("sun.reflect.annotation.AnnotationParser", "parseAnnotations*"),
    any("sun.util.locale.provider.LocaleProviderAdapter", "getAdapter*"),
];
