//! Where work passes from one thread to another.

use super::{Place, at, in_kin_of};
use Event::*;
use Task::*;

/// Which object stands for the task.
#[derive(Clone, Copy)]
pub enum Task {
    This,
    /// The first parameter that is a reference.
    First,
}

#[derive(Clone, Copy)]
pub enum Event {
    /// The task is handed over, to run once.
    Submit(Task),
    /// The method runs such a task.
    Run(Task),
    /// The task belongs to whoever does this, however often it runs.
    Bind(Task),
    /// The method runs such a task.
    Resume(Task),
    /// The same, but only until its entry ends. After that, or if it is nobody's, it is a part of whatever runs it.
    Feed(Task),
    /// The same for a stage of a `CompletableFuture`, which is done with once it has run.
    Fire,
    /// The same for the coroutine that `this` is a continuation of.
    ResumeCoroutine,

    /// A pool queues its first parameter. Its workers never leave their loop, so these mark each task's edges.
    SubmitToPool,
    BeginPooled,
    BeginTimed,
    NextTask,
    Withdraw,
    /// The task may stay in its queue, but will do nothing.
    Cancel,
    /// The first parameter has been queued for some time to come.
    Delay,
    /// The pool has no room. If the method throws, the task is not queued.
    Refuse,
    /// A policy for that case does not queue its first parameter.
    Refused,
    /// It runs it at once.
    RunRefused,
    DiscardOldest,

    Fork,
    /// The method runs a fork-join task itself, where a join would run anybody's.
    Invoke,
    RunForked,

    Start,
    ChooseDaemon,
    /// What the method hands over is nobody's: it will serve many.
    Stop,
    /// The running thread or task serves many.
    Serve,
    /// It does if it outlives its entry.
    AwaitWork,
}

const POOL: &str = "java.util.concurrent.ThreadPoolExecutor";
const TOMCAT_POOL: &str = "org.apache.tomcat.util.threads.ThreadPoolExecutor";
const FORK_JOIN_POOL: &str = "java.util.concurrent.ForkJoinPool";
const FORK_JOIN_TASK: &str = "java.util.concurrent.ForkJoinTask";
const RUNNABLE: &str = "(Ljava/lang/Runnable;";

#[rustfmt::skip]
pub const SEAMS: &[(Place, Event)] = &[
    (at("java.lang.Thread", "start", "("), Start),
    (at("java.lang.Thread", "setDaemon|daemon", "(Z)V"), ChooseDaemon),
    (at("java.lang.VirtualThread", "start", "(Ljdk/"), Start),
    // Their scheduler is a fork-join pool, whose tasks are no work of whoever wakes them.
    (at("java.lang.VirtualThread", "submitRunContinuation|lazySubmitRunContinuation|externalSubmitRunContinuation|externalSubmitRunContinuationOrThrow|scheduleUnpark|schedule", "("), Stop),
    // The first to use them starts the JDK's own threads.
    (at("java.lang.VirtualThread", "<clinit>", "("), Stop),
    (at("sun.nio.ch.Poller", "<clinit>", "("), Stop),

    (at(POOL, "execute", RUNNABLE), SubmitToPool),
    // Only the first run of a periodic task passes here.
    (at("java.util.concurrent.ScheduledThreadPoolExecutor", "delayedExecute", "("), SubmitToPool),
    // Unlike the worker's loop, this is entered anew for each task, and so has its hook right after an attach.
    (in_kin_of(POOL, "beforeExecute", "(Ljava/lang/Thread;Ljava/lang/Runnable;)V"), BeginPooled),
    (at(POOL, "getTask|processWorkerExit", "("), NextTask),
    (at(POOL, "addWorker", "("), Stop),
    (at(POOL, "remove", RUNNABLE), Withdraw),
    (at(POOL, "reject", RUNNABLE), Refuse),
    (at("*ThreadPoolExecutor$CallerRunsPolicy", "rejectedExecution", RUNNABLE), RunRefused),
    (at("*ThreadPoolExecutor$DiscardPolicy", "rejectedExecution", RUNNABLE), Refused),
    (at("*ThreadPoolExecutor$DiscardOldestPolicy", "rejectedExecution", RUNNABLE), DiscardOldest),

    (at("java.util.concurrent.FutureTask", "cancel", "("), Cancel),
    (at("java.util.TimerTask", "cancel", "("), Cancel),
    (at("java.util.concurrent.ScheduledThreadPoolExecutor", "delayedExecute", "("), Delay),
    (at("java.util.Timer", "sched", "("), Delay),
    (at("*netty.util.concurrent.AbstractScheduledEventExecutor", "schedule", "("), Delay),

    (at("java.util.Timer", "sched", "("), Submit(First)),
    (at("java.util.TaskQueue", "removeMin|rescheduleMin", "("), BeginTimed),
    (at("java.util.TaskQueue", "isEmpty", "("), NextTask),
    (at("java.util.TimerThread", "run", "("), Serve),

    (at("java.util.concurrent.ForkJoinPool$WorkQueue", "push|lockedPush", "("), Fork),
    (at(FORK_JOIN_POOL, "externalPush|scheduleDelayedTask", "("), Fork),
    (at(FORK_JOIN_POOL, "createWorker|startDelayScheduler", "("), Stop),
    (at(FORK_JOIN_TASK, "invoke|quietlyInvoke|invokeAll", "("), Invoke),
    (at(FORK_JOIN_TASK, "doExec", "("), RunForked),

    (at("java.util.concurrent.CompletableFuture$UniCompletion", "<init>", "("), Bind(This)),
    (at("java.util.concurrent.CompletableFuture$Uni*", "tryFire", "("), Fire),
    (at("java.util.concurrent.CompletableFuture$Bi*", "tryFire", "("), Fire),
    (at("java.util.concurrent.CompletableFuture$Or*", "tryFire", "("), Fire),

    (at("java.net.ServerSocket", "accept", "()"), Serve),
    (at("sun.nio.ch.ServerSocketChannelImpl", "accept", "()"), Serve),
    (at("sun.net.httpserver.ServerImpl$Dispatcher", "run", "("), Serve),
    (at("jdk.internal.net.http.HttpClientImpl$SelectorManager", "run", "("), Serve),
    (at("sun.nio.ch.SelectorImpl", "lockAndDoSelect", "("), AwaitWork),
    (at("java.util.concurrent.ArrayBlockingQueue", "take|poll", "*)Ljava/lang/Object;"), AwaitWork),
    (at("java.util.concurrent.DelayQueue", "take|poll", "*)Ljava/util/concurrent/Delayed;"), AwaitWork),
    (at("java.util.concurrent.LinkedBlockingDeque", "takeFirst|takeLast|pollFirst|pollLast", "("), AwaitWork),
    (at("java.util.concurrent.LinkedBlockingQueue", "take|poll", "("), AwaitWork),
    (at("java.util.concurrent.LinkedTransferQueue", "take|poll", "("), AwaitWork),
    (at("java.util.concurrent.PriorityBlockingQueue", "take|poll", "("), AwaitWork),
    (at("java.util.concurrent.SynchronousQueue", "take|poll", "("), AwaitWork),

    // A copy of the JDK's.
    (at(TOMCAT_POOL, "executeInternal", RUNNABLE), SubmitToPool),
    (at(TOMCAT_POOL, "getTask|processWorkerExit", "("), NextTask),
    (at(TOMCAT_POOL, "addWorker", "("), Stop),
    (at(TOMCAT_POOL, "beforeExecute", "("), BeginPooled),
    // A request that completes hands its connection on, to serve the next.
    (at("org.apache.tomcat.util.net.SocketProcessorBase", "run", "("), Serve),

    (at("*jetty.util.thread.QueuedThreadPool", "execute", RUNNABLE), Submit(First)),
    (at("*jetty.util.thread.QueuedThreadPool", "runJob", RUNNABLE), Run(First)),
    (at("*jetty.util.thread.QueuedThreadPool", "startThread|startThreads", "("), Stop),
    (at("*jetty.util.thread.ReservedThreadExecutor$ReservedThread", "run", "("), Serve),
    (at("*jetty.io.ManagedSelector$SelectorProducer", "produce", "("), Serve),
    (at("*jetty.server.HttpConnection", "onFillable", "("), Serve),
    (at("*jetty.server.internal.HttpConnection", "onFillable", "("), Serve),

    // Undertow's workers.
    (at("org.jboss.threads.EnhancedQueueExecutor$Task", "<init>", "("), Submit(This)),
    (at("org.jboss.threads.EnhancedQueueExecutor$Task", "run", "("), Run(This)),
    (at("org.jboss.threads.EnhancedQueueExecutor", "doStartThread", "("), Stop),

    (at("*netty.util.concurrent.SingleThreadEventExecutor", "addTask", RUNNABLE), Submit(First)),
    (at("*netty.util.concurrent.ScheduledFutureTask", "<init>", "("), Submit(This)),
    (at("*netty.util.concurrent.AbstractEventExecutor", "safeExecute", RUNNABLE), Run(First)),
    (at("*netty.util.concurrent.SingleThreadEventExecutor", "doStartThread", "("), Stop),
    (at("*netty.util.concurrent.GlobalEventExecutor", "startThread", "("), Stop),
    (at("*netty.channel.epoll.AbstractEpollChannel$AbstractEpollUnsafe", "executeEpollInReadyRunnable", "("), Stop),
    (at("reactor.netty.http.server.HttpTrafficHandler", "run", "("), Serve),

    // Reactor's schedulers are the JDK's pools. Where a callback feeds a pipeline, that belongs to its subscriber.
    (at("reactor.core.publisher.MonoCreate$Default*", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.MonoCreate$Default*", "success|error", "("), Resume(This)),
    (at("reactor.core.publisher.FluxCreate$BaseSink", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.FluxCreate$*", "next|complete|error", "("), Feed(This)),
    (at("reactor.core.publisher.FluxInterval$IntervalRunnable", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.FluxInterval$IntervalRunnable", "run", "("), Feed(This)),
    (at("reactor.core.publisher.MonoNext$NextSubscriber", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.MonoNext$NextSubscriber", "onNext|onComplete|onError", "("), Feed(This)),
    (at("reactor.core.publisher.SinkManyUnicast", "subscribe", "("), Bind(This)),
    (at("reactor.core.publisher.SinkManyUnicast", "drain", "("), Feed(This)),
    (at("reactor.core.publisher.SinkEmptyMulticast$VoidInner", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.SinkEmptyMulticast$VoidInner", "complete|error", "("), Resume(This)),
    (at("reactor.core.publisher.SinkOneMulticast$NextInner", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.SinkOneMulticast$NextInner", "error", "("), Resume(This)),
    (at("reactor.core.publisher.Operators$MonoInnerProducerBase", "complete", "("), Feed(This)),
    (at("reactor.core.publisher.MonoCacheTime$CacheMonoSubscriber", "<init>", "("), Bind(This)),
    (at("reactor.core.publisher.Operators$MonoSubscriber", "complete|onComplete|onError", "("), Feed(This)),
    // On virtual threads, each task starts the next.
    (at("reactor.core.scheduler.BoundedElasticThreadPerTaskScheduler$SchedulerTask", "<init>", "("), Bind(This)),
    (at("reactor.core.scheduler.BoundedElasticThreadPerTaskScheduler$SchedulerTask", "run", "("), Resume(This)),
    // Whoever gives a connection back serves the next in the queue.
    (at("*pool.AbstractPool$Borrower", "<init>", "("), Bind(This)),
    (at("*pool.AbstractPool$Borrower", "deliver|fail", "("), Resume(This)),
    (at("reactor.netty.http.client.HttpClientConnect$HttpIOHandlerObserver", "<init>", "("), Bind(This)),
    (at("reactor.netty.http.client.HttpClientConnect$HttpIOHandlerObserver", "onStateChange", "("), Resume(This)),
    (at("reactor.netty.http.client.HttpClientConnect$HttpClientHandler", "requestWithBody", "("), Bind(First)),
    (at("reactor.netty.http.client.HttpClientOperations", "onInboundNext|onInboundClose", "("), Resume(This)),

    (at("kotlinx.coroutines.AbstractCoroutine", "<init>", "("), Bind(This)),
    (at("kotlin.coroutines.jvm.internal.BaseContinuationImpl", "resumeWith", "("), ResumeCoroutine),
    (at("kotlinx.coroutines.scheduling.CoroutineScheduler", "createNewWorker", "("), Stop),
    (at("kotlinx.coroutines.DefaultExecutor", "createThreadSync", "("), Stop),

    (at("*common.util.concurrent.AbstractFuture", "addListener", RUNNABLE), Submit(First)),
    (at("*common.util.concurrent.AbstractFuture", "executeListener", RUNNABLE), Run(First)),

    (at("com.zaxxer.hikari.pool.HikariPool", "addBagItem|fillPool", "("), Stop),
];

#[derive(Clone, Copy)]
pub enum Suspension {
    /// A `suspend` function makes its continuation.
    Prepare,
    Resume,
}

const CONTINUATION: &str = "kotlin.coroutines.jvm.internal.ContinuationImpl";

pub const SUSPENSIONS: &[(Place, Suspension)] = &[
    (at(CONTINUATION, "<init>", "(Lkotlin/coroutines/Continuation;)"), Suspension::Prepare),
    (in_kin_of(CONTINUATION, "invokeSuspend", "(Ljava/lang/Object;)"), Suspension::Resume),
];
