#![no_main]

use mailroost::clause::Clause;
use mailroost::text::printable;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Clause>() {
        Ok(clause) => {
            let shown = clause.to_string();
            assert_eq!(printable(&shown), shown);
            assert_eq!(shown.parse::<Clause>().unwrap(), clause);
        }
        Err(error) => assert!(!error.to_string().contains('\x1b')),
    }
});
