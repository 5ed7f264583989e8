package ordinary;

import java.util.List;
import java.util.Random;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.store.ByteBuffersDirectory;

/** Indexes SIZE short documents. */
public class Index {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var random = new Random(1);
        try (var index = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig(new StandardAnalyzer()))) {
            for (int id = 0; id < size; id++) {
                String text = "Order " + id + " of item" + random.nextInt(5000) + " left the depot for town" + random.nextInt(300);
                index.addDocument(List.of(new TextField("text", text, Field.Store.YES)));
            }
            System.out.println(index.getDocStats().numDocs);
        }
    }
}
