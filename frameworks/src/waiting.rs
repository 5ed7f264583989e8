//! The methods that tell what a waiting thread waits for.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Other,
    /// Stack traces leave it out.
    Hidden,
    Sleep,
    ObjectWait,
    Park,
    /// Queues for a synchroniser, which its caller names.
    Acquire,
    /// Waits on a `Condition`, and then for its lock again.
    Await,
    /// Passes a wait on for its caller: one of the JDK's queues, sockets or selectors.
    Plumbing,
    /// The same, and what it waits for may be the thread's next piece of work.
    Takes,
    /// Is named like that but not the JDK's, so it counts as plumbing only under a pool that asks for work.
    MayTake,
    /// When it waits, its thread has nothing to do.
    AwaitsWork,
}

/// By the end of the class's name, so that shaded copies count too.
const AWAIT_WORK: &[(&str, &[&str])] = &[
    // The JDK's pools and daemons.
    (".ThreadPoolExecutor", &["getTask"]),
    (".ForkJoinPool", &["awaitWork", "runWorker"]),
    ("java.util.concurrent.DelayScheduler", &["loop"]),
    ("java.util.TimerThread", &["mainLoop"]),
    ("java.lang.ref.Reference", &["waitForReferencePendingList", "tryHandlePending"]),
    ("java.lang.ref.Finalizer$FinalizerThread", &["run"]),
    ("jdk.internal.ref.CleanerImpl", &["run"]),
    ("java.lang.VirtualThread", &["takeVirtualThreadListToUnblock"]),
    ("java.lang.ProcessHandleImpl", &["waitForProcessExit0"]),
    ("java.lang.UNIXProcess", &["waitForProcessExit"]),
    ("java.awt.EventQueue", &["getNextEvent"]),
    ("sun.nio.ch.Poller", &["pollLoop", "pollerLoop", "subPollerLoop", "updateLoop"]),
    ("sun.nio.ch.EPollPort$EventHandlerTask", &["run"]),
    ("sun.net.httpserver.ServerImpl$Dispatcher", &["run"]),
    ("sun.net.www.http.KeepAliveCache", &["run"]),
    ("jdk.internal.net.http.HttpClientImpl$SelectorManager", &["run"]),
    ("sun.rmi.transport.tcp.TCPTransport$AcceptLoop", &["executeAcceptLoop"]),
    // Tomcat.
    (".NioEndpoint$Poller", &["run"]),
    (".NioEndpoint", &["serverSocketAccept"]),
    (".NioBlockingSelector$BlockPoller", &["run"]),
    (".catalina.core.StandardServer", &["await"]),
    // Jetty.
    (".QueuedThreadPool$Runner", &["idleJobPoll"]),
    (".QueuedThreadPool", &["idleJobPoll", "join"]),
    (".ReservedThreadExecutor$ReservedThread", &["reservedWait", "waitForTask"]),
    (".jetty.io.ManagedSelector", &["nioSelect", "select"]),
    (".jetty.io.ManagedSelector$SelectorProducer", &["select"]),
    (".jetty.server.ServerConnector", &["accept"]),
    // Netty.
    (".SelectedSelectionKeySetSelector", &["select"]),
    (".NioEventLoop", &["select"]),
    (".NioIoHandler", &["select"]),
    (".channel.epoll.Native", &["epollWait", "epollWait0"]),
    (".channel.kqueue.Native", &["keventWait"]),
    (".SingleThreadEventExecutor", &["takeTask"]),
    (".GlobalEventExecutor", &["takeTask"]),
    (".HashedWheelTimer$Worker", &["waitForNextTick"]),
    // Undertow and Quarkus.
    ("org.xnio.nio.WorkerThread", &["run"]),
    (".EnhancedQueueExecutor$PoolThreadNode", &["park"]),
];

impl Role {
    pub fn of(class: &str, method: &str) -> Self {
        let outer = class.split('$').next().unwrap_or(class);
        let is_queued = outer.starts_with("java.util.concurrent.locks.AbstractQueued");
        let awaits_work =
            |(end, methods): &(&str, &[&str])| class.ends_with(end) && methods.contains(&method);
        match (class, method) {
            ("java.lang.Thread" | "java.lang.VirtualThread", _) if method.starts_with("sleep") => Self::Sleep,
            // The top of the stack of JFR's event for a sleep.
            ("java.lang.Thread", "afterSleep") => Self::Sleep,
            ("java.lang.Object", "wait" | "wait0") => Self::ObjectWait,
            ("sun.misc.Unsafe" | "jdk.internal.misc.Unsafe", "park") => Self::Park,
            _ if is_queued && class.contains("$Condition") => Self::Await,
            _ if is_queued => Self::Acquire,
            _ if AWAIT_WORK.iter().any(awaits_work) => Self::AwaitsWork,
            (_, "managedBlock" | "unmanagedBlock" | "parkOnCarrierThread") => Self::Plumbing,
            (_, "take" | "poll" | "takeFirst" | "pollFirst" | "takeLast" | "pollLast" | "remove")
                if is_queue(outer) =>
            {
                Self::Takes
            }
            ("java.net.ServerSocket" | "sun.nio.ch.ServerSocketChannelImpl", "accept") => Self::Takes,
            _ if is_plumbing(outer, method) => Self::Plumbing,
            (_, "take" | "poll") => Self::MayTake,
            _ => Self::Other,
        }
    }
}

fn is_queue(class: &str) -> bool {
    class.starts_with("java.") && (class.ends_with("Queue") || class.ends_with("Deque"))
}

fn is_plumbing(class: &str, method: &str) -> bool {
    let packages = ["java.util.concurrent.locks.", "java.net.", "java.nio.channels.", "sun.nio.ch."];
    packages.iter().any(|package| class.starts_with(package))
        || is_queue(class)
        || matches!(class, "java.util.concurrent.TimeUnit" | "java.util.concurrent.Semaphore")
        || matches!(
            class,
            "java.lang.VirtualThread" | "java.lang.System" | "jdk.internal.misc.VirtualThreads"
        ) && method.starts_with("park")
}
