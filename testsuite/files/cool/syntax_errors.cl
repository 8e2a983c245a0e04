-- RUN: -S -o -
class Main inherits IO {
    count : int;
    first() : Int { if true then 1 fi };
    second() : Int { a; b };
    third() : Object {
        {
            let x : Int = 1 in x;
            1 < 2 < 3;
            x == 1;
            y <- -1;
            self.count;
            new Main();
            out_int(1)
            True;
            "open;
        }
    };
    Fourth() : Int { 99999999999 };
}
class Last { f() : Int { while true loop 1 }; };
(* never closed
