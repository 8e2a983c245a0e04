-- RUN: -O2 --verify-each --emit=ir
class Point {
    x : Int;
    label : Object;
    init(n : Int) : Point { { x <- n; label <- n; self; } };
    moved(by : Int) : Point { (new Point).init(x + by) };
    x() : Int { case label of n : Int => n + x; esac };
};

class Shape { sides() : Int { 3 }; };
class Square inherits Shape { sides() : Int { 4 }; };

-- No object, box, barrier, table or test for void is left.
-- CHECK: @program(
-- CHECK-NOT: allocate
-- CHECK-NOT: cool_remember
-- CHECK-NOT: cool_fail
-- CHECK-NOT: .call
-- CHECK: cool_out_int
-- CHECK-NOT: allocate
class Main inherits IO {
    main() : Object {
        let n : Int <- in_int(), sum : Int in {
            while 0 < n loop {
                sum <- sum + (new Point).init(n).moved(sum).x() + (new Square).sides();
                if sum < 0 then n <- n - 2 else { n <- n - 1; self; } fi;
            } pool;
            out_int(sum);
        }
    };
};
