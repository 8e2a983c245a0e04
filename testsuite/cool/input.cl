-- A number takes the rest of its line with it.
class Main inherits IO {
    main() : Object {
        let count : Int <- in_int() in {
            while 0 < count loop { out_int(in_int()).out_string(" "); count <- count - 1; } pool;
            let first : String <- in_string(), second : String <- in_string(), long : String <- in_string(), last : String <- in_string() in {
                out_string("\n[").out_string(first).out_string("][").out_string(second).out_string("]\n");
                out_int(long.length()).out_string(long.substr(long.length() - 7, 7)).out_string("\n");
                out_string(if last = "x" then "x" else "?" fi).out_int(in_string().length()).out_int(in_int());
            };
        }
    };
};
