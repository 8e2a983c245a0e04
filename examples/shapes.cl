-- Objects, dispatch and `case` in Cool.

class Shape {
    area() : Int { 0 };
};

class Square inherits Shape {
    side : Int;
    of_side(length : Int) : SELF_TYPE { { side <- length; self; } };
    area() : Int { side * side };
};

class Frame inherits Square {
    area() : Int { self@Square.area() - (side - 2) * (side - 2) };
};

class Main inherits IO {
    describe(shape : Shape) : Object {
        out_string(case shape of f : Frame => "hollow "; s : Shape => "solid "; esac)
            .out_string(shape.type_name()).out_string(": ").out_int(shape.area()).out_string("\n")
    };

    main() : Object {
        {
            describe((new Square).of_side(5));
            describe((new Frame).of_side(5));
        }
    };
};
