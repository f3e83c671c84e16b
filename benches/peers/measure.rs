//! Clocks, and what /proc says of a process.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

pub fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2]
}

pub fn ratio(a: Duration, b: Duration) -> f64 {
    a.as_secs_f64() / b.as_secs_f64()
}

/// How long until `holds`, looking every half millisecond.
pub fn until(mut holds: impl FnMut() -> bool) -> Duration {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_micros(500));
    }
    started.elapsed()
}

/// Runs it to the end. bogofilter's exit codes up to 2 are verdicts.
pub fn finish(command: &mut Command, highest_good_code: i32) {
    let status = command.stdout(Stdio::null()).status().unwrap();
    assert!(status.code().is_some_and(|code| code <= highest_good_code), "{command:?} failed");
}

fn field(pid: u32, file: &str, name: &str) -> u64 {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    text.lines()
        .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
        .unwrap()
}

pub fn peak_megabytes(pid: u32) -> f64 {
    field(pid, "status", "VmHWM:") as f64 * 1024.0 / 1e6
}

pub fn threads(pid: u32) -> u64 {
    field(pid, "status", "Threads:")
}

/// Bytes that it has sent towards a disk.
pub fn written(pid: u32) -> u64 {
    field(pid, "io", "write_bytes:")
}

/// Unlike a sum over its threads, this counts those that have ended.
pub fn processor_time(pid: u32) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    Duration::from_millis(10 * ticks.map(|it| it.parse::<u64>().unwrap()).sum::<u64>())
}

/// The percentage of one core that it uses over this time.
pub fn core_percent(pid: u32, over: Duration) -> f64 {
    // What it began with is over by then.
    std::thread::sleep(Duration::from_secs(12));
    let before = processor_time(pid);
    std::thread::sleep(over);
    100.0 * ratio(processor_time(pid) - before, over)
}

pub fn disk_megabytes(directory: &Path) -> f64 {
    let files = walkdir::WalkDir::new(directory)
        .into_iter()
        .flatten()
        .filter_map(|file| fs::metadata(file.path()).ok());
    files.map(|file| file.len()).sum::<u64>() as f64 / 1e6
}
