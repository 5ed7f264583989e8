package com.acme;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;

/** The test of the recipe edits it into two regressions, and expects them at their lines. */
public class Library {
    private static List<String> shelves;

    static class Catalogue {
        static int pages(int book) {
            return 100 + book;
        }

        static int pagesOfFirst(int books) {
            return 100 * books + books * (books - 1) / 2;
        }
    }

    /** Filled for whoever asks first. */
    static List<String> shelves() {
        if (shelves == null) shelves = label(500);
        return shelves;
    }

    private static List<String> label(int count) {
        List<String> labels = new ArrayList<>();
        while (labels.size() < count) labels.add("S" + labels.size());
        return labels;
    }

    int pages(int books) {
        return Catalogue.pagesOfFirst(books);
    }

    int authors(int books) {
        Collection<Integer> seen = new HashSet<>();
        for (int book = 0; book < books; book++) {
            if (!seen.contains(book)) seen.add(book);
        }
        return seen.size();
    }

    boolean isLong(int book) {
        return Catalogue.pages(book) > 300;
    }
}
