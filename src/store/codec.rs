//! Keys and values as bytes.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::layout::Layout;
use super::{Error, FORMAT, Key, Result, Space, Stored, Value};

pub const CHECKSUM_BYTES: usize = 4;

const SPACES_PER_FORMAT: u32 = 32;

pub fn key(format: u32, space: Space, key: Key) -> [u8; 17] {
    numbered_key(first_space(format) + space as u8, key)
}

/// All the keys of these formats.
pub fn keys_of(formats: RangeInclusive<u32>) -> RangeInclusive<[u8; 17]> {
    let last = first_space(formats.end() + 1) - 1;
    key(*formats.start(), Space::Meta, (0, 0))..=numbered_key(last, (u64::MAX, u64::MAX))
}

fn first_space(format: u32) -> u8 {
    ((format - 1) * SPACES_PER_FORMAT) as u8
}

pub fn numbered_key(space: u8, (major, minor): Key) -> [u8; 17] {
    let mut key = [space; 17];
    key[1..9].copy_from_slice(&major.to_be_bytes());
    key[9..].copy_from_slice(&minor.to_be_bytes());
    key
}

pub fn split_key(key: &[u8]) -> Result<Key> {
    match key.get(1..).map(<[u8]>::as_chunks) {
        Some((&[major, minor], [])) => Ok((u64::from_be_bytes(major), u64::from_be_bytes(minor))),
        _ => Err(damaged("a key has the wrong length")),
    }
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|error| Error::Io(std::io::Error::other(error)))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

pub fn decode_stored<T: Stored>(format: u32, bytes: &[u8]) -> Result<T> {
    match format {
        FORMAT => decode(bytes),
        older => decode_older(older, T::NAME, bytes),
    }
}

/// For a conversion, which may read a value into another type than the one that is now stored under `name`.
pub fn decode_older<T: DeserializeOwned>(format: u32, name: &str, bytes: &[u8]) -> Result<T> {
    Layout::of_older(format).ok_or(Error::Fault)?.read(name, bytes).map_err(damaged)
}

pub fn compress(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(deflate(&encode(value)?))
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(bytes)
}

pub fn inflate(bytes: &[u8]) -> Result<Vec<u8>> {
    lz4_flex::block::decompress_size_prepended(bytes).map_err(damaged)
}

/// Only for what this same release has compressed.
pub fn decompress<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    decode(&inflate(bytes)?)
}

pub fn checksummed(bytes: &[u8]) -> Vec<u8> {
    [&checksum(bytes), bytes].concat()
}

pub fn verify(value: sled::IVec, format: u32) -> Result<Value> {
    match value.split_first_chunk() {
        Some((sum, bytes)) if *sum == checksum(bytes) => Ok(Value { checksummed: value, format }),
        _ => Err(damaged("a checksum is wrong")),
    }
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}
