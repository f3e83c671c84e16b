//! Whether a script is still as mailroost wrote it. Roundcube saves the owner's filters into whichever
//! script is active, and keeps its first line.

use xxhash_rust::xxh3::xxh3_64;

const SEAL: &str =
    "# Keep your own rules in another script: once changed, this one is not updated. Checksum ";

pub(super) fn sealed(script: &str) -> String {
    format!("{script}{SEAL}{:016x}\n", xxh3_64(script.as_bytes()))
}

pub fn is_unchanged(script: &str) -> bool {
    // Servers store line ends in their own way.
    let script = script.replace('\r', "").trim_end().to_owned() + "\n";
    script.rfind(SEAL).is_some_and(|seal| sealed(&script[..seal]) == script)
}
