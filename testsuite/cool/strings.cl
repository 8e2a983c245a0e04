-- Joins and cuts at every alignment, and checks each result character by character.
class Main inherits IO {
    letters : String <- "the quick brown fox jumps over the lazy dog, twice";
    wrong : Int;

    expect(part : String, start : Int) : Object {
        let i : Int in while i < part.length() loop {
            if part.substr(i, 1) = letters.substr(start + i, 1) then 0 else wrong <- wrong + 1 fi;
            i <- i + 1;
        } pool
    };

    main() : Object {
        let start : Int, equal : Int in {
            while start < 10 loop {
                let middle : Int <- start in while middle < 40 loop
                    let left : String <- letters.substr(start, middle - start), both : String <- left.concat(letters.substr(middle, 50 - middle)) in {
                        expect(left, start);
                        expect(both, start);
                        if both = letters.substr(start, 50 - start) then equal <- equal + 1 else 0 fi;
                        if left.concat("!") = left.concat("?") then wrong <- wrong + 1 else 0 fi;
                        middle <- middle + 3;
                    }
                pool;
                start <- start + 1;
            } pool;
            out_int(wrong).out_string(" ").out_int(equal).out_string(letters.substr(50, 0)).out_int("é".length());
        }
    };
};
