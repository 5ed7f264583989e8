package app

import spock.lang.Specification
import spock.lang.Timeout

abstract class Shared extends Specification {
    def setup() { Work.tick(1000) }

    def "is inherited"() {
        expect: Work.tick(2)
    }
}

class CartSpec extends Shared {
    @Timeout(600)
    def "adds an item"() {
        expect: Work.tick(3)
    }

    def "holds #steps items"() {
        expect: Work.tick(steps)
        where: steps << [10, 20]
    }
}
