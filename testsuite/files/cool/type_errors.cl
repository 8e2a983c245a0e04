-- RUN: -S -o -
class Base {
    count : Int <- "one";
    self : Int;
    size(x : Int, x : SELF_TYPE) : Strng { 0 };
    same() : SELF_TYPE { new Base };
    grow(by : Int) : Base { self };
};

class Main inherits Base {
    count : Bool;
    grow(by : Bool) : Base { self };
    main(argument : Int) : Main {
        {
            cuont + grow;
            self <- 1;
            1 = "1";
            same().gorw(1);
            self@Base.grow(1, 2);
            (new Base)@Main.same();
            case 1 of a : Int => a; b : Int => while 0 loop b pool + 1; esac;
            if true then self else new Base fi;
        }
    };
};
