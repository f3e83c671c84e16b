//! How each format lays out its values.
//!
//! Values are stored by position, without the names of their fields. A format's layout file has those names, so an
//! older format is read by name: a field that has gone is passed over, and a new one needs `#[serde(default)]`.
//! A test compares the present format's file with the types, so none can change unnoticed.

mod reader;
#[cfg(test)]
pub mod trace;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use reader::Reader;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::FORMAT;

/// From format 1 on. A released one is never changed.
pub const FILES: [&str; FORMAT as usize] =
    [include_str!("format-1.json"), include_str!("format-2.json"), include_str!("format-3.json")];

/// What the store can read. `account::stored` lists all of these types, and so has them checked.
pub trait Stored: DeserializeOwned {
    /// Its name in the layout files.
    const NAME: &'static str;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Unit,
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Char,
    Str,
    Option(Box<Shape>),
    Seq(Box<Shape>),
    Map(Box<Shape>, Box<Shape>),
    Tuple(Vec<Shape>),
    Struct(Vec<(String, Shape)>),
    Enum(Vec<(String, Shape)>),
    /// Another line of the file.
    See(String),
}

#[derive(Deserialize)]
pub struct Layout(BTreeMap<String, Shape>);

impl Layout {
    /// Nothing for the present format, which the types themselves describe.
    pub fn of_older(format: u32) -> Option<&'static Self> {
        static OLDER: LazyLock<Vec<Layout>> = LazyLock::new(|| {
            let read =
                |file: &&str| serde_json::from_str(file).expect("the shipped layouts are valid");
            FILES[..FILES.len() - 1].iter().map(read).collect()
        });
        (format < FORMAT).then(|| &OLDER[format as usize - 1])
    }
}
