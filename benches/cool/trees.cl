(* Builds and walks many complete trees beside one that stays, and then a tree of random keys. *)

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

class Tree {
    left : Tree;
    right : Tree;

    grow(depth : Int) : Tree {
        {
            if 0 < depth then {
                left <- (new Tree).grow(depth - 1);
                right <- (new Tree).grow(depth - 1);
            } else 0 fi;
            self;
        }
    };

    size() : Int { if isvoid left then 1 else 1 + left.size() + right.size() fi };
};

class Node {
    key : Int;
    smaller : Node;
    larger : Node;

    with(k : Int) : Node { { key <- k; self; } };

    insert(k : Int) : Object {
        if k < key
        then if isvoid smaller then smaller <- (new Node).with(k) else smaller.insert(k) fi
        else if isvoid larger then larger <- (new Node).with(k) else larger.insert(k) fi
        fi
    };

    depths(depth : Int) : Int {
        depth + (if isvoid smaller then 0 else smaller.depths(depth + 1) fi)
              + (if isvoid larger then 0 else larger.depths(depth + 1) fi)
    };
};

class Main inherits IO {
    main() : Object {
        let most : Int <- in_int(), lasting : Tree <- (new Tree).grow(most), depth : Int <- 4, count : Int <- 4096 in {
            while depth <= most loop {
                let total : Int, i : Int in {
                    while i < count loop {
                        total <- total + (new Tree).grow(depth).size();
                        i <- i + 1;
                    } pool;
                    out_int(total).out_string("\n");
                };
                depth <- depth + 3;
                count <- count / 8;
            } pool;
            out_int(lasting.size()).out_string("\n");
            let random : Random <- new Random, root : Node <- (new Node).with(500000), i : Int in {
                while i < 2000 * most loop {
                    root.insert(random.below(1000000));
                    i <- i + 1;
                } pool;
                out_int(root.depths(0)).out_string("\n");
            };
        }
    };
};
