#![no_main]

use mailroost::policy::role_by_name;
use mailroost::imap::{Namespaces, names};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (role_by_name(&names::decode(text)), Namespaces::parse(text));
    assert!(!names::quote(text).contains(['\r', '\n', '\0']));
    let quoted = names::quote(&names::encode(text));
    assert_eq!(names::decode(&names::read_quoted(&mut quoted.chars().skip(1))), text);
});
