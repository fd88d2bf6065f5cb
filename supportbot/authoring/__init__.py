"""Help for whoever writes the flows: new files, a graph, schemas, and a review of the examples."""
