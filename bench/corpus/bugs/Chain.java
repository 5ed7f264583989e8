package bugs;

import com.google.common.collect.Iterators;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/** Joins SIZE iterators, one at a time, and reads them. */
public class Chain {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        Iterator<Integer> all = Collections.emptyIterator();
        for (int part = 0; part < size; part++) all = Iterators.concat(all, List.of(part).iterator());
        System.out.println(Iterators.size(all));
    }
}
