(* Spells numbers, joins them into lines, cuts those into words again, and looks for palindromes. *)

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

class Main inherits IO {
    spelt(n : Int) : String {
        let digit : String <- "0123456789".substr(n - n / 10 * 10, 1) in
            if n < 10 then digit else spelt(n / 10).concat(digit) fi
    };

    reversed(text : String) : String {
        let result : String, i : Int in {
            while i < text.length() loop {
                result <- text.substr(i, 1).concat(result);
                i <- i + 1;
            } pool;
            result;
        }
    };

    palindromes(line : String) : Int {
        let count : Int, start : Int, i : Int in {
            while i < line.length() loop {
                if line.substr(i, 1) = " " then {
                    let word : String <- line.substr(start, i - start) in
                        if word = reversed(word) then count <- count + 1 else 0 fi;
                    start <- i + 1;
                } else 0 fi;
                i <- i + 1;
            } pool;
            count;
        }
    };

    main() : Object {
        let lines : Int <- in_int(), random : Random <- new Random, count : Int, longest : String in {
            while 0 < lines loop
                let line : String, words : Int <- 5 + random.below(30) in {
                    while 0 < words loop {
                        line <- line.concat(spelt(random.below(100000))).concat(" ");
                        words <- words - 1;
                    } pool;
                    count <- count + palindromes(line);
                    if longest.length() < line.length() then longest <- line else 0 fi;
                    lines <- lines - 1;
                }
            pool;
            out_int(count).out_string("\n").out_string(longest).out_string(".\n");
        }
    };
};
