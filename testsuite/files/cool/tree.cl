-- RUN: --emit=ast
class Main inherits IO {
    x : Int <- ~a.f() * isvoid b + c - d;
    f(p : Int, q : Bool) : Object {
        { x <- y <- not 1 + 2 < let z : Int <- 3, w : Int in z * w; case e@T.g(h(), "s") of o : Object => new T; esac; }
    };
};
