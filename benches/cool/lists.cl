(* Makes, maps, filters and sorts lists that never change. *)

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

(* The empty list. *)
class List {
    is_empty() : Bool { true };
    head() : Int { { abort(); 0; } };
    tail() : List { { abort(); self; } };
    cons(value : Int) : List { (new Cons).init(value, self) };
    scaled(factor : Int) : List { self };
    without_multiples(divisor : Int) : List { self };
    merge(other : List) : List { other };
    sorted() : List { self };
};

class Cons inherits List {
    first : Int;
    rest : List;

    init(value : Int, others : List) : List { { first <- value; rest <- others; self; } };
    is_empty() : Bool { false };
    head() : Int { first };
    tail() : List { rest };
    scaled(factor : Int) : List { rest.scaled(factor).cons(first * factor + 1) };

    without_multiples(divisor : Int) : List {
        if first / divisor * divisor = first
        then rest.without_multiples(divisor)
        else rest.without_multiples(divisor).cons(first) fi
    };

    merge(other : List) : List {
        if other.is_empty() then self else
        if first <= other.head() then rest.merge(other).cons(first) else merge(other.tail()).cons(other.head()) fi fi
    };

    sorted() : List {
        if rest.is_empty() then self else
            let these : List <- new List, those : List <- these, next : List <- self in {
                while not next.is_empty() loop
                    let longer : List <- these.cons(next.head()) in {
                        these <- those;
                        those <- longer;
                        next <- next.tail();
                    }
                pool;
                let left : List <- these.sorted() in left.merge(those.sorted());
            }
        fi
    };
};

class Main inherits IO {
    main() : Object {
        let length : Int <- in_int(), random : Random <- new Random, round : Int in
            while round < 16 loop
                let list : List <- new List, i : Int, sum : Int in {
                    while i < length loop {
                        list <- list.cons(random.below(10000));
                        i <- i + 1;
                    } pool;
                    list <- list.scaled(round + 2).without_multiples(round + 7).sorted();
                    while not list.is_empty() loop {
                        sum <- sum * 31 + list.head();
                        list <- list.tail();
                    } pool;
                    out_int(sum).out_string("\n");
                    round <- round + 1;
                }
            pool
    };
};
