(* Finds shortest paths in a grid of random weights, by Dijkstra's method with a skew heap. *)

class Random {
    state : Int <- 12345;

    (* A number from 0 up to `limit`. *)
    below(limit : Int) : Int {
        let high : Int <- (state <- state * 1103515245 + 12345) / 256 in {
            if high < 0 then high <- ~high else 0 fi;
            high - high / limit * limit;
        }
    };
};

class Vertex {
    distance : Int;
    edges : Edge;
    next : Vertex;

    after(previous : Vertex) : Vertex { { next <- previous; self; } };
    next() : Vertex { next };
    edges() : Edge { edges };
    distance() : Int { distance };
    set_distance(d : Int) : Int { distance <- d };
    connect(target : Vertex, weight : Int) : Edge { edges <- (new Edge).init(target, weight, edges) };
};

class Edge {
    weight : Int;
    target : Vertex;
    next : Edge;

    init(t : Vertex, w : Int, n : Edge) : Edge { { target <- t; weight <- w; next <- n; self; } };
    weight() : Int { weight };
    target() : Vertex { target };
    next() : Edge { next };
};

class Heap {
    key : Int;
    vertex : Vertex;
    left : Heap;
    right : Heap;

    init(k : Int, v : Vertex) : Heap { { key <- k; vertex <- v; self; } };
    key() : Int { key };
    vertex() : Vertex { vertex };
    rest() : Heap { if isvoid left then right else left.meld(right) fi };
    meld(other : Heap) : Heap { if isvoid other then self else if key <= other.key() then take(other) else other.take(self) fi fi };

    take(other : Heap) : Heap {
        let melded : Heap <- other.meld(right) in { right <- left; left <- melded; self; }
    };
};

class Main inherits IO {
    random : Random <- new Random;
    vertices : Vertex;

    join(a : Vertex, b : Vertex) : Object { { a.connect(b, 1 + random.below(99)); b.connect(a, 1 + random.below(99)); } };

    build(side : Int) : Object {
        let above : Vertex, row : Int in
            while row < side loop
                let column : Int, first : Vertex in {
                    above <- vertices;
                    while column < side loop {
                        vertices <- (new Vertex).after(vertices);
                        if 0 < column then join(vertices, vertices.next()) else 0 fi;
                        column <- column + 1;
                    } pool;
                    first <- vertices;
                    while if 0 < row then 0 < column else false fi loop {
                        join(first, above);
                        first <- first.next();
                        above <- above.next();
                        column <- column - 1;
                    } pool;
                    row <- row + 1;
                }
            pool
    };

    total_from(source : Vertex) : Int {
        let vertex : Vertex <- vertices, heap : Heap <- (new Heap).init(0, source), total : Int in {
            while not isvoid vertex loop { vertex.set_distance(1000000000); vertex <- vertex.next(); } pool;
            source.set_distance(0);
            while not isvoid heap loop
                let distance : Int <- heap.key() in {
                    vertex <- heap.vertex();
                    heap <- heap.rest();
                    if distance = vertex.distance() then let edge : Edge <- vertex.edges() in {
                        total <- total + distance;
                        while not isvoid edge loop
                            let through : Int <- distance + edge.weight(), target : Vertex <- edge.target() in {
                                if through < target.distance()
                                then heap <- (new Heap).init(target.set_distance(through), target).meld(heap)
                                else 0 fi;
                                edge <- edge.next();
                            }
                        pool;
                    } else 0 fi;
                }
            pool;
            total;
        }
    };

    main() : Object {
        let side : Int <- in_int() in {
            build(side);
            let source : Vertex <- vertices in
                while 0 < side loop {
                    out_int(total_from(source)).out_string("\n");
                    source <- source.next();
                    side <- side - 1;
                } pool;
        }
    };
};
