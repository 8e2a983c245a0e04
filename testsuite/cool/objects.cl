(* Inheritance, SELF_TYPE, the order of evaluation, equality and `case`. (* Comments nest. *) *)

class Log inherits IO {
    say(text : String) : SELF_TYPE { out_string(text).out_string("\n") };
    number(n : Int) : Int { { out_int(n).out_string(" "); n; } };
    truth(b : Bool) : SELF_TYPE { out_string(if b then "T" else "F" fi) };
};

class Shape inherits Log {
    early : Int <- late + 1;
    late : Int <- 10;
    twin : SELF_TYPE;
    name() : String { "shape" };
    sides() : Int { early + late };
    another() : SELF_TYPE { twin <- new SELF_TYPE };
    grow() : SELF_TYPE { { late <- late + 1; self; } };
};

class Square inherits Shape {
    more : Int <- sides() * 2;
    name() : String { "square of ".concat(self@Shape.name()) };
    sides() : Int { more + late };
};

class Tile inherits Square {
    type_name() : String { "a tile" };
    abort() : Object { say("no") };
};

class Unmade inherits Shape {
    name() : String { "never" };
};

class Main inherits Log {
    kind(thing : Object) : String {
        case thing of
            o : Object => "object";
            s : Shape => s.name();
            u : Unmade => "unmade";
            t : Tile => t.type_name();
            i : Int => if i < 0 then "negative" else "number" fi;
            b : Bool => if b then "yes" else "no" fi;
            s : String => s;
        esac
    };

    same(a : Object, b : Object) : SELF_TYPE { truth(a = b) };
    pair(a : Int, b : Int) : Int { a - b };

    main() : Object {
        let shape : Shape <- new Square, none : Shape in {
            number((new Shape).sides());
            number(shape.sides());
            number(shape.copy().grow().sides() - shape.sides());
            say(shape.another().type_name());
            say(kind(shape)).say(kind(new Tile)).say(kind(~4)).say(kind(not false)).say(kind("text")).say(kind(self));
            say((new Tile)@Object.type_name().concat(3.type_name()).concat(true.copy().type_name()));
            (new Tile).abort();
            { number(3); self; }.pair(number(1), number(2));
            say("");
            same(1000, 999 + 1).same(1, true).same("ab", "a".concat("b")).same(shape, shape.copy()).same(none, while false loop 0 pool);
            truth(isvoid none).truth(isvoid 0).truth(new String = "").truth(new Int = 0).truth(not 1 + 1 < 2 * 1).say("");
            number(~2147483648 / ~1);
            number(2147483647 + 1);
            number(~7 / 2);
            let x : Int <- 1 in let x : Int <- x + 1, y : Int <- x * x in number(x + (x <- y) + x);
            sAY_what();
        }
    };

    sAY_what() : Object { IF tRUE THEN say("\t\"\q\\\
.") ELSE 0 FI };
};
