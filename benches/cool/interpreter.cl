(* Walks the tree of a small functional program. Each variable is a link of an environment. *)

class Environment {
    value : Int;
    outer : Environment;

    init(v : Int, o : Environment) : Environment { { value <- v; outer <- o; self; } };
    find(distance : Int) : Int { if distance = 0 then value else outer.find(distance - 1) fi };
};

class Term {
    evaluate(e : Environment) : Int { 0 };
};

class Number inherits Term {
    value : Int;
    init(v : Int) : Term { { value <- v; self; } };
    evaluate(e : Environment) : Int { value };
};

class Variable inherits Number {
    evaluate(e : Environment) : Int { e.find(value) };
};

class Pair inherits Term {
    left : Term;
    right : Term;
    init(l : Term, r : Term) : Term { { left <- l; right <- r; self; } };
};

class Sum inherits Pair {
    evaluate(e : Environment) : Int { left.evaluate(e) + right.evaluate(e) };
};

class Difference inherits Pair {
    evaluate(e : Environment) : Int { left.evaluate(e) - right.evaluate(e) };
};

class Product inherits Pair {
    evaluate(e : Environment) : Int { left.evaluate(e) * right.evaluate(e) };
};

class Binding inherits Pair {
    evaluate(e : Environment) : Int { right.evaluate((new Environment).init(left.evaluate(e), e)) };
};

class IfNegative inherits Pair {
    tested : Term;
    on(t : Term) : Pair { { tested <- t; self; } };
    evaluate(e : Environment) : Int { if tested.evaluate(e) < 0 then left.evaluate(e) else right.evaluate(e) fi };
};

class Function {
    body : Term;
    define(b : Term) : Term { body <- b };
    apply(argument : Int) : Int { let none : Environment in body.evaluate((new Environment).init(argument, none)) };
};

class Call inherits Term {
    function : Function;
    argument : Term;
    init(f : Function, a : Term) : Term { { function <- f; argument <- a; self; } };
    evaluate(e : Environment) : Int { function.apply(argument.evaluate(e)) };
};

class Main inherits IO {
    number(n : Int) : Term { (new Number).init(n) };
    variable(distance : Int) : Term { (new Variable).init(distance) };
    less(distance : Int, n : Int) : Term { (new Difference).init(variable(distance), number(n)) };

    main() : Object {
        let fibonacci : Function <- new Function, series : Function <- new Function, n : Int <- in_int() in {
            -- if n < 2 then n else let a = fibonacci(n - 1) in let b = fibonacci(n - 2) in a + b
            fibonacci.define((new IfNegative).on(less(0, 2)).init(
                variable(0),
                (new Binding).init((new Call).init(fibonacci, less(0, 1)),
                    (new Binding).init((new Call).init(fibonacci, less(1, 2)),
                        (new Sum).init(variable(1), variable(0))))));
            -- if n < 1 then 0 else let square = n * n in square * square - series(n - 1)
            series.define((new IfNegative).on(less(0, 1)).init(
                number(0),
                (new Binding).init((new Product).init(variable(0), variable(0)),
                    (new Difference).init((new Product).init(variable(0), variable(0)),
                        (new Call).init(series, less(1, 1))))));
            out_int(fibonacci.apply(n)).out_string("\n");
            let total : Int, i : Int in {
                while i < 100 * n loop {
                    total <- total + series.apply(i / 50);
                    i <- i + 1;
                } pool;
                out_int(total).out_string("\n");
            };
        }
    };
};
