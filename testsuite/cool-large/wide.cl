(* Many lists are copied side by side, into blocks that a dead string has left in descending order. *)

class Cell {
    number : Int;
    next : Cell;
    init(n : Int, c : Cell) : Cell { { number <- n; next <- c; self; } };
    sum() : Int { number + if isvoid next then 0 else next.sum() fi };
};

class Tree {
    left : Tree;
    right : Tree;
    list : Cell;

    grow(leaves : Int) : Tree {
        { if 1 < leaves then { left <- (new Tree).grow(leaves / 2); right <- (new Tree).grow(leaves - leaves / 2); } else 0 fi; self; }
    };

    extend(n : Int) : Object { if isvoid left then list <- (new Cell).init(n, list) else { left.extend(n); right.extend(n); } fi };
    sum() : Int { if isvoid left then list.sum() else left.sum() + right.sum() fi };
};

class Main inherits IO {
    main() : Object {
        let leaves : Int <- 252 in while leaves < 260 loop
            let text : String <- "0123456789", tree : Tree <- (new Tree).grow(leaves), i : Int in {
                while text.length() < 2000000 loop text <- text.concat(text) pool;
                text <- "";
                while i < 400 loop tree.extend(i <- i + 1) pool;
                out_int(tree.sum() / leaves).out_string(" ");
                leaves <- leaves + 1;
            }
        pool
    };
};
