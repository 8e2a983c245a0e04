(* What the collector must keep: young objects in old ones, cycles, objects that only a deep stack holds, and
   strings larger than a block. *)

class Cell {
    number : Int;
    next : Cell;
    held : Object;
    init(n : Int, c : Cell) : Cell { { number <- n; next <- c; self; } };
    hold(o : Object) : Object { held <- o };
    link(c : Cell) : Cell { next <- c };
    next() : Cell { next };
    worth() : Int {
        number + if isvoid held then 0 else case held of i : Int => i; s : String => s.length(); c : Cell => c.worth(); esac fi
    };
};

class Main inherits IO {
    filler : String <- "0123456789";

    litter() : Int { filler.concat(filler).length() };

    deep(depth : Int) : Int {
        if depth = 0 then litter() else
            let mine : Cell <- (new Cell).init(depth, new Cell), below : Int <- litter() + deep(depth - 1) in {
                mine.next().hold(below);
                mine.worth() + mine.next().worth();
            }
        fi
    };

    main() : Object {
        let first : Cell <- new Cell, ring : Cell <- first, i : Int, sum : Int in {
            while filler.length() < 5000 loop filler <- filler.concat(filler) pool;
            while i < 30 loop ring <- (new Cell).init(i <- i + 1, ring) pool;
            first.link(ring);
            i <- 0;
            while i < 200 loop {
                ring.hold(if i / 2 * 2 = i then litter() + i else (new Cell).init(i, ring) fi);
                ring <- ring.next();
                if i / 50 * 50 = i then ring.next().next().hold(filler.substr(i, 3000)) else 0 fi;
                i <- i + 1;
            } pool;
            i <- 0;
            while i < 31 loop { sum <- sum + ring.worth(); ring <- ring.next(); i <- i + 1; } pool;
            out_int(sum).out_string(" ").out_int(deep(60)).out_string("\n");
        }
    };
};
