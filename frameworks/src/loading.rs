//! The methods under which a stack is loading code or setting up, and not running the program.

/// How the JVM enters Java to load and link code.
const LOADING: [&str; 3] =
    ["java.lang.ClassLoader.loadClass", "java.lang.Class.forName", "java.lang.invoke.MethodHandleNatives."];

/// By the name of a library's method.
pub fn is_initialising(name: &str) -> bool {
    matches!(name, "<clinit>" | "loadClass")
}

/// For a method of the JDK's, named like `java.lang.Class.forName`.
pub fn is_linking(method: &str) -> bool {
    LOADING.iter().any(|it| method.starts_with(it))
}

/// What the JDK builds at some cost, and means to be kept.
const BUILDERS: [&str; 12] = [
    "java.util.regex.Pattern.compile",
    "java.util.ServiceLoader",
    "java.text.SimpleDateFormat.<init>",
    "java.text.DecimalFormat.<init>",
    "java.time.format.DateTimeFormatter.ofPattern",
    "javax.crypto.Cipher.getInstance",
    "javax.net.ssl.SSLContext.init",
    "javax.xml.parsers.DocumentBuilderFactory.new",
    "javax.xml.parsers.SAXParserFactory.new",
    "javax.xml.stream.XMLInputFactory.new",
    "javax.xml.transform.TransformerFactory.new",
    "javax.xml.xpath.XPathFactory.new",
];

/// For a method of the JDK's.
pub fn builds_for_reuse(method: &str) -> bool {
    BUILDERS.iter().any(|it| method.starts_with(it))
}

/// Whether all that the method calls is a service's start.
pub fn starts_service(class: &str, name: &str) -> bool {
    match class {
        "org.springframework.context.support.AbstractApplicationContext" => name == "refresh",
        "org.springframework.boot.SpringApplication" => name == "<init>" || name.starts_with("prepare"),
        _ => false,
    }
}

/// Spring's own code between a bean factory and a bean.
pub fn is_bean_container(class: &str) -> bool {
    ["org.springframework.beans.", "org.springframework.cglib.", "org.springframework.util."]
        .iter()
        .any(|it| class.starts_with(it))
        || class.starts_with("org.springframework.context.annotation.ConfigurationClassEnhancer")
}

pub fn makes_bean(class: &str, name: &str) -> bool {
    name == "doCreateBean" && is_bean_container(class)
}

/// Whether it calls a bean's constructor, factory method or initialiser.
pub fn calls_bean(class: &str, name: &str) -> bool {
    matches!(name, "instantiate" | "instantiateClass" | "invokeInitMethods") && is_bean_container(class)
}
