//! What a caller may ask to have done to one method.

/// Set in the id that the `enter` of a frame is passed when Kotlin resumes a `suspend` function, which is no call.
pub const RESUMED: u32 = 1 << 31;

/// Set in the number that the `exit` of a seam is passed when its method throws.
pub const THREW: u32 = 1 << 31;

/// What a caller is told of a method, to choose its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodInfo<'a> {
    /// In modified UTF-8, like `descriptor`.
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// Whether it is the state machine of a Kotlin `suspend` function or lambda.
    pub is_resumable: bool,
    /// Whether JaCoCo added it to the class.
    pub is_jacocos: bool,
    /// The class and descriptor of what a constructor calls as `super()` or `this()`, unless that is `Object`'s.
    pub super_constructor: Option<(&'a [u8], &'a [u8])>,
    pub code_len: usize,
    /// Whether any branch or exception handler leads backwards.
    pub has_loop: bool,
    /// Invoke instructions, apart from a constructor's call of `Object.<init>`.
    pub calls: u32,
    /// Whether it can run code without a call: another class's initialiser, or a constant's bootstrap method.
    pub may_initialise: bool,
    /// Whether the code has a `monitorenter` or `monitorexit`.
    pub has_monitor: bool,
    /// Whether the JDK marks it as one that the JIT compiler may replace, probes and all.
    pub is_intrinsic_candidate: bool,
}

/// The change to make to one method's code.
#[derive(Clone, Debug, PartialEq)]
pub enum Plan<'a> {
    Keep,
    Probe(Probes<'a>),
    /// Like `Probe`, but `caught` is called in place of any `catch` when `super()` or `this()` has returned. No
    /// handler can cover that call, so until then an exception may pass unseen.
    Constructor(Probes<'a>),
    /// Like `Probe`, for a constructor. `before_super`, a hook `(I)V` and its number, is called just before `super()` or
    /// `this()`, and `caught` also when that has returned.
    AroundSuper {
        probes: Probes<'a>,
        before_super: (&'a str, u32),
    },
    /// Counters for every line, each a call of `hook`, `(I)V`, with a number from
    /// [`Counters`](crate::Counters). Only for [`Class::rewrite_with_counters`](crate::Class::rewrite_with_counters).
    Lines {
        hook: &'a str,
        id: u32,
        /// The JVM compiles methods of any size, so counters may take this one past 8,000 bytes.
        may_grow_huge: bool,
    },
    /// Hooks that see the method's *operands*: `this`, and its first two parameters that are references. Each is null
    /// if the method has none. A constructor only calls `enter`, and does so as it returns.
    Seam {
        /// Takes the operands and `number`, and returns a `long`.
        enter: &'a str,
        /// Takes the reference that is returned or thrown, or null; then the operands, `number`, and that `long`.
        exit: &'a str,
        number: u32,
    },
    /// Replaces the body with an immediate return, after a call of `count`, a hook `(I)V` and its id.
    Return {
        count: Option<(&'a str, u32)>,
        value: ReturnValue,
    },
}

/// Calls to static methods ("hooks") of the probe class, named here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probes<'a> {
    pub id: u32,
    /// Without `frame`, `(I)V`: called with `id` once for each call. With it, `(I)J`: called on each entry, and see
    /// [`RESUMED`].
    pub enter: &'a str,
    pub frame: Option<FrameHooks<'a>>,
    /// A hook `(I)V`, used alone where the probes of `frame` do not fit.
    pub fallback: Option<&'a str>,
}

/// Hooks that receive the `long` that `enter` returned, which is kept in a new local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameHooks<'a> {
    /// `(J)V`, called before each return and when an exception leaves the method.
    pub exit: &'a str,
    /// `(JI)V`, called with `id` too at the start of each `catch` block.
    pub caught: &'a str,
    /// `(I)V`, called with `id` before calls that may lead straight to a probed method. It is left out where it does not fit.
    pub calling: Option<&'a str>,
}

/// What a knocked-out method returns.
#[derive(Clone, Debug, PartialEq)]
pub enum ReturnValue {
    /// Zero, `false`, `null` or nothing, by the return type.
    Default,
    /// Text as a user typed it, to be read as the method's return type.
    Literal(String),
}
