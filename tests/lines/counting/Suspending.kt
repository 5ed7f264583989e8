@file:JvmName("Suspending")

import Tally.*
import kotlin.coroutines.*

inline fun inlined() {
    hit(LINE)
}

inline fun nested() {
    inlined()
    for (i in 0 until 2) {
        hit(LINE)
    }
}

inline fun twice(action: () -> Unit) {
    action()
    action()
}

inline fun <T> guarded(action: () -> T): T {
    try {
        return action()
    } finally {
        if (chance(LINE, 2))
            hit(LINE)
    }
}

inline fun later(crossinline action: () -> Unit) = object : Runnable {
    override fun run() {
        hit(LINE)
        action()
    }
}

class Made {
    val property = hit(LINE)

    constructor()

    constructor(unused: Int = 0, more: Int) {
        hit(LINE)
    }
}

fun inlining(): Int {
    inlined()
    inlined(); inlined()
    nested()
    twice {
        hit(LINE)
    }
    twice { hit(LINE) }
    listOf(1, 2, 3).map { hit(LINE) }.filter { it > 0 }.size
    later {
        hit(LINE)
    }.run()
    later { }.run()
    when (listOf("a", "b", "c")[hit(LINE) % 3]) {
        "a" ->
            hit(LINE)
        else -> hit(LINE)
    }
    if (roll(2) == 0) Made() else Made(more = 1)
    guarded {
        if (chance(LINE, 2)) return 1
        hit(LINE)
    }
    runCatching { guarded { check(roll(2) == 0) } }
    return 0
}

var paused: Continuation<Int>? = null

suspend fun pause(): Int = if (roll(3) == 0) 1 else suspendCoroutine { paused = it }

suspend fun fetch(depth: Int): Int { hit(LINE)
    val sum = hit(LINE) + pause() + pause()
    repeat(2) {
        hit(LINE) + pause() + maxOf(pause(), 0)
        inlined()
    }
    while (!chance(LINE, 2)) {
        pause()
        hit(LINE)
    }
    try {
        if (chance(LINE, 3)) return maxOf(pause(),
            hit(LINE) + pause())
        check(pause() > 0)
        hit(LINE)
    } catch (cancelled: IllegalStateException) {
        hit(LINE)
    } finally {
        hit(LINE)
        pause()
    }
    if (depth > 0) fetch(depth - 1)
    return hit(LINE) + sum
}

val block: suspend () -> Unit = { hit(LINE)
    fetch(1)
    hit(LINE) + pause()
}

fun waitForAttach() {
    println("ready")
    readLine()
}

fun main(args: Array<String>) {
    if (args.isNotEmpty()) waitForAttach()
    repeat(100) {
        inlining()
        block.startCoroutine(Continuation(EmptyCoroutineContext) { it.getOrThrow() })
        while (true) paused.also { paused = null }?.resume(roll(4)) ?: break
    }
    Tally.print()
    if (args.isNotEmpty()) waitForAttach()
}
