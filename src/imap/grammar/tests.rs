use async_imap::imap_proto::Response;

use super::*;

fn mended(response: &[u8]) -> (Line, String) {
    let mut strict = Vec::new();
    let line = read(response, &mut strict);
    let parsed = Response::parse(&strict).ok().filter(|(rest, _)| rest.is_empty());
    let parsed = parsed.unwrap_or_else(|| panic!("{}", strict.escape_ascii())).1;
    (line, format!("{parsed:?}"))
}

/// Each response as a server bends it, and as it was meant.
const BENT: [(&str, &str); 27] = [
    ("*  522 EXISTS", "* 522 EXISTS"),
    ("*522\texists ", "* 522 EXISTS"),
    ("* 007 EXPUNGE", "* 7 EXPUNGE"),
    ("* 3 FETCH (UID 7  BODY[]<0> {2}\r\nhi)", "* 3 FETCH (UID 7 BODY[] \"hi\")"),
    ("* 3 FETCH( uid \"7\" BODY.PEEK[] <0.9>~{2+}\nhi )", "* 3 FETCH (UID 7 BODY[] \"hi\")"),
    ("* 3 FETCH (BODY[HEADER.FIELDS (\"TO\" )] NIL UID 7)", "* 3 FETCH (UID 7 BODY[] \"\")"),
    ("* 3 FETCH (UID 7 BODY[] {2}\r\nhi there\r\n)", "* 3 FETCH (UID 7 BODY[] \"hi\")"),
    ("* 0 FETCH (UID 7 FLAGS NIL)", "* 0 FETCH (UID 7 FLAGS ())"),
    ("* 3 FETCH (FLAGS ( é 50% a\"b \\*  \"\\\\Seen\" [x]))", "* 3 FETCH (FLAGS (\\Seen))"),
    ("* 3 FETCH (FLAGS(\\Seen)UID 7", "* 3 FETCH (UID 7 FLAGS (\\Seen))"),
    ("* 3 FETCH (INTERNALDATE NIL RFC822.SIZE -1 UID 7)", "* 3 FETCH (UID 7)"),
    ("* 3 FETCH (MODSEQ -1 X-NEW ((a) \")\") EMAILID NIL UID 7)", "* 3 FETCH (UID 7)"),
    (
        "* 3 FETCH (body[1.mime]<0>  \"a\" BODY[2] NIL)",
        "* 3 FETCH (BODY[1.MIME] \"a\" BODY[2] \"\")",
    ),
    (
        "* 3 FETCH (BODYSTRUCTURE ( (\"text\" \"plain\" NIL NIL NIL \"7bit\"  5 1) (\"a\" \"b\" NIL NIL NIL \"7bit\" 5) \"mixed\" (\"boundary\" \"x y\") ))",
        "* 3 FETCH (BODYSTRUCTURE ((\"text\" \"plain\" NIL NIL NIL \"7bit\" 5 1)(\"a\" \"b\" NIL NIL NIL \"7bit\" 5) \"mixed\" (\"boundary\" \"x y\")))",
    ),
    ("* 3 FETCH (BODYSTRUCTURE ((\"a\" (-1))) UID 7)", "* 3 FETCH (UID 7)"),
    ("* LIST (\\JunkMail  \\Sent odd) \"/\" Sent Items", "* LIST (\\Sent) \"/\" \"Sent Items\""),
    ("* LIST NIL / a (\"OLDNAME\" (\"b\"))", "* LIST () \"/\" a"),
    ("* LIST () \"\" \"a\\b\"", "* LIST () NIL {3}\r\na\\b"),
    ("* STATUS  a b ( SIZE 9 MESSAGES 2 UIDNEXT -1 )", "* STATUS \"a b\" (MESSAGES 2)"),
    ("* STATUS a (MAILBOXID (x) UNSEEN NIL HIGHESTMODSEQ 5)", "* STATUS a (HIGHESTMODSEQ 5)"),
    ("* SEARCH  1  2 (MODSEQ 9)", "* SEARCH 1 2"),
    ("* SEARCH NIL", "* SEARCH"),
    ("* ESEARCH (TAG \"m1\") UID ALL 3:1,7", "* SEARCH 1 2 3 7"),
    ("* ESEARCH (TAG \"m1\") UID", "* SEARCH"),
    ("* VANISHED  (earlier)  5:3, 9", "* VANISHED (EARLIER) 3:5,9"),
    ("* OK [ALERT]é", "* OK"),
    ("* FLAGS (a\"b", "* OK"),
];

#[test]
fn a_bent_response_is_read_as_it_was_meant() {
    for (bent, meant) in BENT {
        let meant = format!("{meant}\r\n").replace("FETCH (", "FETCH (MODSEQ (1) ");
        let meant = format!("{:?}", Response::parse(meant.as_bytes()).unwrap().1);
        assert_eq!(mended(format!("{bent}\r\n").as_bytes()).1, meant, "{bent}");
    }
}

#[test]
fn what_could_be_misread_is_garbled() {
    for (response, name) in [
        ("* -1 EXISTS", "EXISTS"),
        ("* 3 FETCH ???", "FETCH"),
        ("* 3 FETCH (UID 4294967296 FLAGS ())", "FETCH"),
        ("* 3 FETCH (UID 7 FLAGS (:-) \\Seen))", "FETCH"),
        ("* 3 FETCH (UID 7 BODY[] {2}\r\nhi UID 8 FLAGS ())", "FETCH"),
        ("* LIST () News", "LIST"),
        ("* SEARCH 1 two", "SEARCH"),
        ("* ESEARCH UID ALL 1:4294967295", "ESEARCH"),
    ] {
        assert_eq!(mended(response.as_bytes()).0, Line::Garbled(name), "{response}");
    }
}

#[test]
fn a_structure_that_nests_too_deep_is_left_out() {
    let [open, close] = ["(", ")"].map(|bracket| bracket.repeat(100_000));
    let response = format!("* 3 FETCH (BODYSTRUCTURE {open}{close} UID 7)");
    assert_eq!(mended(response.as_bytes()), mended(b"* 3 FETCH (UID 7)"));
}

#[test]
fn the_parser_takes_whatever_becomes_of_damaged_input() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet = b"(){}[]<>\"\\ *\r\n\0\xff09:,-";
    for _ in 0..50_000 {
        let mut response = BENT[random.usize(..BENT.len())].0.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..response.len());
            let replacement = random.choice(alphabet).copied().filter(|_| random.bool());
            response.splice(at..at + random.usize(..2), replacement);
        }
        mended(&response);
    }
}

#[test]
fn response_codes_are_found_however_they_are_spaced() {
    let Line::Status(status) = mended(b"m1  ok[permanentflags  (a]b \\* )] x\r\n").0 else {
        panic!("it is a status")
    };
    assert_eq!((&*status.tag, status.word), ("m1", "OK"));
    assert_eq!(status.code("PERMANENTFLAGS").unwrap().last(), Some(&"\\*"));
    assert_eq!(status.code("ALERT"), None);
}

#[test]
fn any_uidvalidity_is_some_number_of_its_own() {
    let read = ["7", "0", "-7", "4294967303", "NIL"].map(read_validity);
    let distinct: std::collections::BTreeSet<_> = read.into_iter().chain([0]).collect();
    assert_eq!((read[0], distinct.len()), (7, 6));
}

#[test]
fn dates_come_in_many_forms() {
    for text in [
        " 4-Jan-2027 10:00:00 +0100",
        "04-JAN-2027 09:00:00",
        "4-Jan-27 09:00:00 +0000",
        "04-Jan-2027 04:00:00 EST",
        "04-Jan-2027  09:00 +0000 (UTC)",
        "Mon, 4 Jan 2027 08:00:00 -0100",
        "2027-01-04T09:00:00Z",
        "2027-01-04 09:00:00",
    ] {
        assert_eq!(read_date(text), Some(1_799_053_200), "{text}");
    }
    for text in ["", "01-Jan-1970 00:00:00 +0000", "00-Jan-0000 00:00:00 +0000", "04-janv.-2027"] {
        assert_eq!(read_date(text), None, "{text}");
    }
}
