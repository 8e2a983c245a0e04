//! C's `printf`, for the conversions that take numbers.
//!
//! An argument is the word that the RISC-V calling convention passes: a sign-extended `int`
//! or the bits of a `double`, which on RV32 take two. So even a format that does not match its arguments prints what the
//! compiled program does.

/// The flags, width and precision of one conversion.
#[derive(Default)]
struct Style {
    left_aligned: bool,
    zero_padded: bool,
    alternate: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
}

/// Rust's formatting takes no greater precision.
const MAX_PRECISION: usize = u16::MAX as usize / 2;

/// The arguments that follow a format.
pub(super) struct Words<'a> {
    words: &'a [u64],
    used: usize,
    is_rv32: bool,
}

impl<'a> Words<'a> {
    pub(super) fn new(words: &'a [u64], is_rv32: bool) -> Self {
        Self {
            words,
            used: 0,
            is_rv32,
        }
    }

    fn word(&mut self) -> Result<u64, String> {
        self.used += 1;
        let word = self.words.get(self.used - 1).copied();
        word.ok_or("`putf` has too few arguments for its format".to_owned())
    }

    /// On RV32 that is two words, the first at an even position. The format is at position 0.
    fn doubleword(&mut self) -> Result<u64, String> {
        if !self.is_rv32 {
            return self.word();
        }
        self.used |= 1;
        Ok(u64::from(self.word()? as u32) | self.word()? << 32)
    }
}

/// Appends `format` with its conversions replaced.
///
/// # Errors
/// If a conversion is not one for numbers, or has no argument.
pub(super) fn printf(
    out: &mut Vec<u8>,
    mut format: &[u8],
    mut arguments: Words<'_>,
) -> Result<(), String> {
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            out.push(byte);
            continue;
        }
        let mut style = read_style(&mut format, &mut arguments)?;
        let bits = match take_while(&mut format, |byte| b"hlzjt".contains(byte)) {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            b"l" | b"z" | b"t" if arguments.is_rv32 => 32,
            _ => 64,
        };
        let conversion = format.split_off_first().map_or(' ', |&byte| byte.into());
        let (prefix, body) = match conversion.to_ascii_lowercase() {
            '%' => {
                out.push(b'%');
                continue;
            }
            'c' => {
                style.zero_padded = false;
                style.pad(out, b"", &[arguments.word()? as u8]);
                continue;
            }
            letter @ ('d' | 'i' | 'u' | 'o' | 'x') => {
                let value = if bits == 64 {
                    arguments.doubleword()
                } else {
                    arguments.word()
                };
                style.integer(letter, value?, bits)
            }
            letter @ ('f' | 'e' | 'g' | 'a') => {
                style.float(letter, f64::from_bits(arguments.doubleword()?))
            }
            _ => return Err(format!("`putf` cannot format `%{conversion}`")),
        };
        let start = out.len();
        style.pad(out, prefix.as_bytes(), body.as_bytes());
        if conversion.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
    }
    Ok(())
}

fn take_while<'a>(text: &mut &'a [u8], is_wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| is_wanted(byte)).count());
    *text = rest;
    taken
}

fn read_style(format: &mut &[u8], arguments: &mut Words<'_>) -> Result<Style, String> {
    let flags = take_while(format, |byte| b"-+ #0".contains(byte));
    let mut number = |format: &mut &[u8]| -> Result<i32, String> {
        if let Some(rest) = format.strip_prefix(b"*") {
            *format = rest;
            return Ok(arguments.word()? as i32);
        }
        let digits = take_while(format, u8::is_ascii_digit).iter();
        Ok(digits.fold(0, |value, digit| {
            value
                .saturating_mul(10)
                .saturating_add((digit - b'0').into())
        }))
    };
    let width = number(format)?;
    let mut precision = None;
    if let Some(rest) = format.strip_prefix(b".") {
        *format = rest;
        precision = usize::try_from(number(format)?).ok();
    }
    if precision > Some(MAX_PRECISION) {
        return Err(format!(
            "`putf` cannot format with a precision above {MAX_PRECISION}"
        ));
    }
    Ok(Style {
        left_aligned: flags.contains(&b'-') || width < 0,
        zero_padded: flags.contains(&b'0'),
        alternate: flags.contains(&b'#'),
        plus: ["+", " "]
            .into_iter()
            .find(|it| flags.contains(&it.as_bytes()[0]))
            .unwrap_or(""),
        width: width.unsigned_abs() as usize,
        precision,
    })
}

impl Style {
    fn pad(&self, out: &mut Vec<u8>, prefix: &[u8], body: &[u8]) {
        let count = self.width.saturating_sub(prefix.len() + body.len());
        let parts = match (self.left_aligned, self.zero_padded) {
            (true, _) => [prefix, body, &vec![b' '; count]],
            (false, true) => [prefix, &vec![b'0'; count], body],
            (false, false) => [&vec![b' '; count], prefix, body],
        };
        out.extend(parts.concat());
    }

    /// The sign or `0x`, and the digits, of the low `bits` bits of `word`.
    fn integer(&mut self, letter: char, word: u64, bits: u32) -> (String, String) {
        let unused = 64 - bits;
        let (signed, unsigned) = (
            (word << unused).cast_signed() >> unused,
            word << unused >> unused,
        );
        let (prefix, digits) = match letter {
            'u' => ("", unsigned.to_string()),
            'o' => ("", format!("{unsigned:o}")),
            'x' => (
                if self.alternate && unsigned != 0 {
                    "0x"
                } else {
                    ""
                },
                format!("{unsigned:x}"),
            ),
            _ => (
                if signed < 0 { "-" } else { self.plus },
                signed.unsigned_abs().to_string(),
            ),
        };
        let digits = digits.trim_start_matches('0');
        let mut least = self.precision.unwrap_or(1);
        if self.alternate && letter == 'o' {
            least = least.max(digits.len() + 1);
        }
        self.zero_padded &= self.precision.is_none();
        (prefix.to_owned(), format!("{digits:0>least$}"))
    }

    /// The sign with any `0x`, and the rest.
    fn float(&mut self, letter: char, value: f64) -> (String, String) {
        let sign = if value.is_sign_negative() {
            "-"
        } else {
            self.plus
        };
        if !value.is_finite() {
            self.zero_padded = false;
            return (
                sign.to_owned(),
                if value.is_nan() { "nan" } else { "inf" }.to_owned(),
            );
        }
        let (value, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match letter {
            'f' => (format!("{value:.precision$}"), String::new()),
            'e' => with_exponent(scientific(value, precision)),
            'g' => general(value, precision.max(1)),
            _ => hexadecimal(value, self.precision),
        };
        let is_shortest =
            (letter == 'g' && !self.alternate) || (letter == 'a' && self.precision.is_none());
        if is_shortest && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        if self.alternate && !digits.contains('.') {
            digits.push('.');
        }
        (
            format!("{sign}{}", if letter == 'a' { "0x" } else { "" }),
            digits + &exponent,
        )
    }
}

fn scientific(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("the form has an exponent");
    (
        digits.to_owned(),
        exponent.parse().expect("the exponent is an integer"),
    )
}

fn with_exponent((digits, exponent): (String, i32)) -> (String, String) {
    (digits, format!("e{exponent:+03}"))
}

/// `%g`: plain digits, unless the exponent is below -4 or would need more than `significant`.
fn general(value: f64, significant: usize) -> (String, String) {
    let (digits, exponent) = scientific(value, significant - 1);
    match usize::try_from(significant as i32 - 1 - exponent) {
        Ok(precision) if exponent >= -4 => (format!("{value:.precision$}"), String::new()),
        _ => with_exponent((digits, exponent)),
    }
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const FRACTION_DIGITS: usize = FRACTION_BITS as usize / 4;
    let biased = (value.to_bits() >> FRACTION_BITS) as i32;
    let exponent = if value == 0.0 {
        0
    } else {
        biased.max(1) - (f64::MAX_EXP - 1)
    };
    let significand =
        value.to_bits() % (1 << FRACTION_BITS) + (u64::from(biased != 0) << FRACTION_BITS);

    let precision = precision.unwrap_or(FRACTION_DIGITS);
    let kept = precision.min(FRACTION_DIGITS);
    let unit = 1_u64 << (4 * (FRACTION_DIGITS - kept));
    let rounded = (significand as f64 / unit as f64).round_ties_even() as u64;
    let mut digits = format!("{rounded:00$x}", kept + 1) + &"0".repeat(precision - kept);
    if precision > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}

#[cfg(test)]
mod tests {
    fn formatted(format: &str, arguments: &[u64]) -> Result<String, String> {
        let mut out = Vec::new();
        super::printf(
            &mut out,
            format.as_bytes(),
            super::Words::new(arguments, false),
        )?;
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn integers_match_c() {
        let text = formatted("%d|%5d|%-5d|%05d|%.3d|%u|%X|%hhu", &[-42_i64 as u64; 8]);
        assert_eq!(
            text.unwrap(),
            "-42|  -42|-42  |-0042|-042|4294967254|FFFFFFD6|214"
        );
        let text = formatted("%+d|%#o|%#x|%3c|%*d|%.0d|%%", &[65, 8, 255, 65, 4, 7, 0]);
        assert_eq!(text.unwrap(), "+65|010|0xff|  A|   7||%");
    }

    #[test]
    fn floats_match_c() {
        let all =
            |value: f64| formatted("%f|%.2e|%g|%a|%.1a|%08.1f", &[value.to_bits(); 6]).unwrap();
        assert_eq!(all(0.0), "0.000000|0.00e+00|0|0x0p+0|0x0.0p+0|000000.0");
        assert_eq!(
            all(-1.96875),
            "-1.968750|-1.97e+00|-1.96875|-0x1.f8p+0|-0x2.0p+0|-00002.0"
        );
        assert_eq!(
            all(1048576.0),
            "1048576.000000|1.05e+06|1.04858e+06|0x1p+20|0x1.0p+20|1048576.0"
        );
        assert_eq!(all(f64::INFINITY), "inf|inf|inf|inf|inf|     inf");
    }

    #[test]
    fn what_has_no_meaning_in_sysy_is_an_error() {
        assert!(formatted("%s", &[0]).is_err());
        assert!(formatted("%d %d", &[0]).is_err());
    }
}
