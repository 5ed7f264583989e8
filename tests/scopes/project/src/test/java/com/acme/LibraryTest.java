package com.acme;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LibraryTest {
    final Library library = new Library();

    @Test
    @Order(1)
    void firstShelf() {
        assertEquals("S0", Library.shelves().get(0));
    }

    @Test
    @Order(2)
    void lastShelf() {
        assertEquals("S499", Library.shelves().get(499));
    }

    @Test
    void pages() {
        assertEquals(14_950, library.pages(100));
    }

    @Test
    void authors() {
        assertEquals(2000, library.authors(2000));
    }

    @Test
    void fewAuthors() {
        assertEquals(3, library.authors(3));
    }

    @Test
    void isLong() {
        assertFalse(library.isLong(7));
    }
}
