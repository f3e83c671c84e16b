//! Folder names and other strings on the wire.

use base64::Engine;
use base64::alphabet::IMAP_MUTF7;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;

const MODIFIED_BASE64: GeneralPurpose = GeneralPurpose::new(&IMAP_MUTF7, NO_PAD);

pub(super) fn is_quotable(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

/// A quoted string. Line breaks cannot be quoted, and are dropped rather than end the command.
pub fn quote(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace(['\r', '\n', '\0'], "").replace('\\', "\\\\").replace('"', "\\\"")
    )
}

/// The rest of a quoted string whose opening quote has been read.
pub fn read_quoted(characters: &mut impl Iterator<Item = char>) -> String {
    let mut text = String::new();
    while let Some(c) = characters.next().filter(|&c| c != '"') {
        text.extend(if c == '\\' { characters.next() } else { Some(c) });
    }
    text
}

/// Modified UTF-7 (RFC 3501 §5.1.3) to text. A name that breaks the encoding is taken as it is.
pub fn decode(wire: &str) -> String {
    try_decode(wire).unwrap_or_else(|| wire.to_owned())
}

fn try_decode(wire: &str) -> Option<String> {
    let mut pieces = wire.split('&');
    let mut name = pieces.next()?.to_owned();
    for piece in pieces {
        let (encoded, plain) = piece.split_once('-')?;
        if encoded.is_empty() {
            name.push('&');
        }
        let bytes = MODIFIED_BASE64.decode(encoded).ok()?;
        let (units, []) = bytes.as_chunks::<2>() else { return None };
        name += &String::from_utf16(
            &units.iter().map(|&unit| u16::from_be_bytes(unit)).collect::<Vec<_>>(),
        )
        .ok()?;
        name += plain;
    }
    Some(name)
}

pub fn encode(name: &str) -> String {
    let direct = |unit: &u16| (0x20..=0x7e).contains(unit);
    let units: Vec<u16> = name.encode_utf16().collect();
    let run = |run: &[u16]| {
        if direct(&run[0]) {
            String::from_utf16_lossy(run).replace('&', "&-")
        } else {
            format!(
                "&{}-",
                MODIFIED_BASE64
                    .encode(run.iter().flat_map(|unit| unit.to_be_bytes()).collect::<Vec<_>>())
            )
        }
    };
    units.chunk_by(|a, b| direct(a) == direct(b)).map(run).collect()
}

/// Ascending UIDs as a sequence set, such as `1:3,7`.
pub(super) fn uid_set(uids: &[u32]) -> String {
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}:{last}"),
        _ => run[0].to_string(),
    };
    uids.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(run).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_rfc() {
        assert_eq!(encode("Entwürfe & R&D"), "Entw&APw-rfe &- R&-D");
        assert_eq!(decode("&U,BTFw-/&ZeVnLIqe-"), "台北/日本語");
        assert_eq!(decode("R&D - old"), "R&D - old");
    }

    #[test]
    fn any_name_survives_the_wire() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<char> = "a&-/ \"\\\r\nü日📬,+".chars().collect();
        for _ in 0..2000 {
            let name: String =
                (0..random.usize(..12)).filter_map(|_| random.choice(&alphabet)).collect();
            let quoted = quote(&encode(&name));
            assert!(is_quotable(&quoted));
            assert_eq!(decode(&read_quoted(&mut quoted.chars().skip(1))), name);
        }
    }

    #[test]
    fn runs_of_uids_become_ranges() {
        assert_eq!(uid_set(&[1, 2, 3, 7, u32::MAX]), "1:3,7,4294967295");
    }
}
