package app

import java.util.concurrent.Executors
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.flow.*

val pool = Executors.newFixedThreadPool(2).asCoroutineDispatcher()
val requests = Channel<CompletableDeferred<Unit>>()

/** 1 + 2 + 4 + 8 + 16 + 32 + 64 + 128 steps. */
suspend fun journey() = coroutineScope {
    Work.tick(1)
    delay(1)
    launch(Dispatchers.Default) { yield(); Work.tick(2) }
    async(pool + CoroutineName("named")) { delay(1); Work.tick(4) }.await()
    withContext(Dispatchers.IO) { Work.tick(8) }
    launch(Dispatchers.Unconfined) { ask(); Work.tick(16) }
    flow { repeat(32) { Work.tick(1); emit(it) } }.flowOn(Dispatchers.Default).collect { Work.tick(2) }
    sequence { repeat(128) { Work.tick(1); yield(it) } }.count()
}

/** Wakes a coroutine that is nobody's, and is woken by it. */
suspend fun ask() {
    val answer = CompletableDeferred<Unit>()
    requests.send(answer)
    answer.await()
}

suspend fun pause() {
    delay(1)
    Work.tick(256)
}

object Jobs {
    fun blocking() = runBlocking { journey() }

    suspend fun suspending() {
        pause()
        journey()
        Work.tick(512)
    }
}

fun main() {
    for (dispatcher in listOf(pool, Dispatchers.Unconfined)) {
        GlobalScope.launch(dispatcher) { for (answer in requests) { Work.tick(10_000); answer.complete(Unit) } }
    }
    runBlocking {
        repeat(10) {
            launch(Dispatchers.IO) { Jobs.blocking(); pause() }
            launch(Dispatchers.Default) { Jobs.suspending(); pause() }
        }
    }
    pool.close()
}
