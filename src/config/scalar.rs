//! Single values in the type that their setting has. The config crate would round 143.7 and take true for 1.

use anyhow::{Result, bail};
use config::{Value, ValueKind};
use serde_json::Value as Schema;

use super::keys::has_type;

/// Text may stand for any type, since the environment has nothing else.
pub fn fit(value: Value, schema: &Schema, path: &str) -> Result<Value> {
    let is_text = matches!(value.kind, ValueKind::String(_));
    let is_whole = matches!(value.kind, ValueKind::I64(_));
    let text = value.to_string().trim().to_lowercase();
    let (fitted, wanted): (Option<Value>, _) = if has_type(schema, "boolean") {
        let switch = match &*text {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        };
        (switch.map(Into::into), "true or false".to_owned())
    } else if has_type(schema, "integer") {
        let least = schema["minimum"].as_i64().unwrap_or(i64::MIN);
        let most = schema["maximum"].as_i64().unwrap_or(i64::MAX);
        let number = text.parse::<i64>().ok().filter(|number| (least..=most).contains(number));
        let range = if most < i64::MAX { format!(" from {least} to {most}") } else { "".into() };
        (number.map(Into::into), format!("a whole number{range}"))
    } else if has_type(schema, "number") {
        let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
        (number.map(Into::into), "a number, such as 0.95".to_owned())
    } else if is_text || is_whole {
        return Ok(value);
    } else {
        // It may be a password, so it is not quoted.
        bail!("`{path}` must be text in quotes");
    };
    match fitted {
        Some(fitted) => Ok(fitted),
        None => bail!("`{path}` is {text:?}; it must be {wanted}"),
    }
}
