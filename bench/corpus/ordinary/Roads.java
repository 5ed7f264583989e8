package ordinary;

import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.graph.DefaultEdge;
import org.jgrapht.graph.SimpleGraph;

/** Finds SIZE shortest paths in a grid. */
public class Roads {
    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[0]);
        var grid = new SimpleGraph<Integer, DefaultEdge>(DefaultEdge.class);
        for (int at = 0; at < 2500; at++) {
            grid.addVertex(at);
            if (at % 50 > 0) grid.addEdge(at, at - 1);
            if (at >= 50) grid.addEdge(at, at - 50);
        }
        long length = 0;
        for (int trip = 0; trip < size; trip++) length += DijkstraShortestPath.findPathBetween(grid, trip % 2500, trip * 37 % 2500).getLength();
        System.out.println(length);
    }
}
