(* Counts primes, follows Collatz's rule, and draws the Mandelbrot set with complex numbers that are objects. *)

(* In units of 1/4096. *)
class Complex {
    re : Int;
    im : Int;

    init(r : Int, i : Int) : Complex { { re <- r; im <- i; self; } };
    re() : Int { re };
    im() : Int { im };
    plus(other : Complex) : Complex { (new Complex).init(re + other.re(), im + other.im()) };
    squared() : Complex { (new Complex).init((re * re - im * im) / 4096, re * im / 2048) };
    is_near() : Bool { re * re + im * im < 4 * 4096 * 4096 };
};

class Main inherits IO {
    is_prime(n : Int) : Bool {
        let divisor : Int <- 3, may_be : Bool <- true in {
            while if may_be then divisor * divisor <= n else false fi loop {
                may_be <- not n / divisor * divisor = n;
                divisor <- divisor + 2;
            } pool;
            may_be;
        }
    };

    steps(n : Int) : Int {
        let count : Int in {
            while 1 < n loop {
                n <- if n / 2 * 2 = n then n / 2 else 3 * n + 1 fi;
                count <- count + 1;
            } pool;
            count;
        }
    };

    escape(c : Complex) : Int {
        let z : Complex <- c, count : Int in {
            while if count < 100 then z.is_near() else false fi loop {
                z <- z.squared().plus(c);
                count <- count + 1;
            } pool;
            count;
        }
    };

    main() : Object {
        let size : Int <- in_int(), primes : Int <- 1, most : Int, area : Int, i : Int <- 3 in {
            while i < 600 * size loop { if is_prime(i) then primes <- primes + 1 else 0 fi; i <- i + 2; } pool;
            i <- 1;
            while i < 100 * size loop let count : Int <- steps(i) in { if most < count then most <- count else 0 fi; i <- i + 1; } pool;
            i <- 0;
            while i < size * size loop {
                area <- area + escape((new Complex).init((i - i / size * size) * 12288 / size - 8192, i / size * 8192 / size - 4096));
                i <- i + 1;
            } pool;
            out_int(primes).out_string(" ").out_int(most).out_string(" ").out_int(area).out_string("\n");
        }
    };
};
