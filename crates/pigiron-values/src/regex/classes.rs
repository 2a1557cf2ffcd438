//! Java's predefined character classes, as the contents of a bracketed class in Rust's syntax.

const ALPHANUMERIC: &str = r"\p{Alphabetic}\p{Nd}";
const GRAPHIC: &str = r"[^\p{White_Space}\p{Cc}\p{Cn}]";

/// POSIX names, with their meanings by default and under `(?U)`.
const POSIX: &[(&str, &str, &str)] = &[
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", r"\x00-\x7F", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\p{Nd}"),
    ("Alnum", "a-zA-Z0-9", ALPHANUMERIC),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E", r"\p{P}"),
    ("Graph", r"\x21-\x7E", GRAPHIC),
    ("Print", r"\x20-\x7E", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Blank", r"\x20\t", r"\p{Zs}\t"),
    ("Cntrl", r"\x00-\x1F\x7F", r"\p{Cc}"),
    ("XDigit", "0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    ("Space", r"\x20\t-\r", r"\p{White_Space}"),
    ("Word", "a-zA-Z0-9_", r"\w"),
];

const JAVA: &[(&str, &str)] = &[
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaTitleCase", r"\p{Lt}"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaIdeographic", r"\p{Ideographic}"),
    ("javaDigit", r"\p{Nd}"),
    ("javaDefined", r"\P{Cn}"),
    ("javaLetter", r"\p{L}"),
    ("javaLetterOrDigit", r"\p{L}\p{Nd}"),
    ("javaJavaIdentifierStart", r"\p{L}\p{Nl}\p{Sc}\p{Pc}"),
    ("javaJavaIdentifierPart", r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{Cf}"),
    ("javaSpaceChar", r"\p{Z}"),
    ("javaWhitespace", r"[\p{Z}\t-\r\x1C-\x1F&&[^\xA0\x{2007}\x{202F}]]"),
    ("javaISOControl", r"\p{Cc}"),
    ("javaMirrored", r"\p{Bidi_Mirrored}"),
    ("LD", r"\p{L}\p{Nd}"),
    ("L1", r"\x00-\xFF"),
    ("all", r"\s\S"),
    ("Titlecase", r"\p{Lt}"),
    ("Cs", r"[^\s\S]"),
];

/// The Unicode blocks in common use; Rust's engines know none.
const BLOCKS: &[(&str, u32, u32)] = &[
    ("basiclatin", 0, 0x7f),
    ("latin1supplement", 0x80, 0xff),
    ("latinextendeda", 0x100, 0x17f),
    ("latinextendedb", 0x180, 0x24f),
    ("ipaextensions", 0x250, 0x2af),
    ("spacingmodifierletters", 0x2b0, 0x2ff),
    ("combiningdiacriticalmarks", 0x300, 0x36f),
    ("greek", 0x370, 0x3ff),
    ("greekandcoptic", 0x370, 0x3ff),
    ("cyrillic", 0x400, 0x4ff),
    ("armenian", 0x530, 0x58f),
    ("hebrew", 0x590, 0x5ff),
    ("arabic", 0x600, 0x6ff),
    ("devanagari", 0x900, 0x97f),
    ("bengali", 0x980, 0x9ff),
    ("tamil", 0xb80, 0xbff),
    ("thai", 0xe00, 0xe7f),
    ("georgian", 0x10a0, 0x10ff),
    ("hanguljamo", 0x1100, 0x11ff),
    ("latinextendedadditional", 0x1e00, 0x1eff),
    ("greekextended", 0x1f00, 0x1fff),
    ("generalpunctuation", 0x2000, 0x206f),
    ("currencysymbols", 0x20a0, 0x20cf),
    ("arrows", 0x2190, 0x21ff),
    ("mathematicaloperators", 0x2200, 0x22ff),
    ("miscellaneoussymbols", 0x2600, 0x26ff),
    ("dingbats", 0x2700, 0x27bf),
    ("cjksymbolsandpunctuation", 0x3000, 0x303f),
    ("hiragana", 0x3040, 0x309f),
    ("katakana", 0x30a0, 0x30ff),
    ("cjkunifiedideographsextensiona", 0x3400, 0x4dbf),
    ("cjkunifiedideographs", 0x4e00, 0x9fff),
    ("hangulsyllables", 0xac00, 0xd7af),
    ("privateusearea", 0xe000, 0xf8ff),
    ("cjkcompatibilityideographs", 0xf900, 0xfaff),
    ("halfwidthandfullwidthforms", 0xff00, 0xffef),
    ("specials", 0xfff0, 0xffff),
    ("miscellaneoussymbolsandpictographs", 0x1f300, 0x1f5ff),
    ("emoticons", 0x1f600, 0x1f64f),
];

/// `\d`, `\s`, `\w`, `\h` or `\v`, by its letter in lower case.
pub(super) fn shorthand(letter: char, unicode: bool) -> Option<String> {
    match letter {
        'd' => property("Digit", unicode),
        's' => property("Space", unicode),
        'w' => property("Word", unicode),
        'h' => Some(r"\t\p{Zs}\x{180E}".to_owned()),
        'v' => Some(r"\n-\r\x{85}\x{2028}\x{2029}".to_owned()),
        _ => None,
    }
}

/// `\p{name}`.
pub(super) fn property(name: &str, unicode: bool) -> Option<String> {
    if let Some(block) = ["In", "block=", "blk="].iter().find_map(|prefix| name.strip_prefix(prefix)) {
        let block = block.replace([' ', '_', '-'], "").to_lowercase();
        let (_, first, last) = BLOCKS.iter().find(|(known, ..)| *known == block)?;
        return Some(format!(r"\x{{{first:X}}}-\x{{{last:X}}}"));
    }
    let (name, unicode) = name.strip_prefix("Is").map_or((name, unicode), |name| (name, true));
    if let Some((_, ascii, wide)) = POSIX.iter().find(|(known, ..)| *known == name) {
        return Some(if unicode { wide } else { ascii }.to_string());
    }
    if let Some((_, class)) = JAVA.iter().find(|(known, _)| *known == name) {
        return Some(class.to_string());
    }
    let class = format!(r"\p{{{name}}}");
    regex_syntax::parse(&class).is_ok().then_some(class)
}
