package app

import io.kotest.core.spec.style.FunSpec
import io.kotest.datatest.withData
import kotlinx.coroutines.*

class CartSpec : FunSpec({
    beforeTest { Work.tick(1000) }

    test("suspends") {
        Work.tick(1)
        delay(5)
        withContext(Dispatchers.Default) { Work.tick(2) }
        launch { Work.tick(4) }
    }

    context("a full cart") {
        Work.tick(5)
        test("is emptied") {
            delay(5)
            Work.tick(6)
        }
        Work.tick(50)
        withData(10, 20) { Work.tick(it) }
    }
})
