//! The JDK's methods whose counts depend on the JIT.

/// What the JIT may replace although the JDK does not mark it: JDK 8 marks nothing, and from JDK 22 the marked
/// methods of sorting call these.
const REPLACEABLE: [(&str, &[&str]); 2] = [
    ("java.util.Arrays", &["copyOf", "copyOfRange", "equals"]),
    (
        "java.util.DualPivotQuicksort",
        &["insertionSort", "mixedInsertionSort", "partitionDualPivot", "partitionSinglePivot"],
    ),
];

pub fn is_replaceable(class: &str, method: &str) -> bool {
    REPLACEABLE.iter().any(|it| it.0 == class && it.1.contains(&method))
}
