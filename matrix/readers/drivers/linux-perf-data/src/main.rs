//! Prints what the linux-perf-data crate finds in a recording, in perfcompat's text form.

use std::error::Error;
use std::fs::File;
use std::io::{stdin, BufReader, Read};
use std::process::ExitCode;

use linux_perf_data::linux_perf_event_reader::{EventRecord, RawData, SampleRecord};
use linux_perf_data::{PerfFileReader, PerfFileRecord};

/// The text form spells a string that is not UTF-8 in hexadecimal.
fn quoted(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) => {
            let units: String = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
            format!("\"{units}\"")
        }
        Err(_) => {
            let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            format!(r#"{{"hex": "{digits}"}}"#)
        }
    }
}

fn string(data: RawData) -> String {
    quoted(&data.as_slice())
}

macro_rules! print_line {
    ($kind:literal, $name:literal, $($key:ident = $value:expr),*) => {{
        print!(r#"{{"kind": "{}", "name": "{}""#, $kind, $name);
        $(print!(r#", "{}": {}"#, stringify!($key), $value);)*
        println!("}}");
    }};
}

fn or_null(value: Option<impl ToString>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}

fn print_sample(s: SampleRecord) {
    let callchain = s.callchain.map(|chain| {
        let frames: Vec<u64> = (0..chain.len()).filter_map(|i| chain.get(i)).collect();
        format!("{frames:?}")
    });
    print_line!("record", "SAMPLE", ip = or_null(s.ip), pid = or_null(s.pid), tid = or_null(s.tid),
        time = or_null(s.timestamp), addr = or_null(s.addr), stream_id = or_null(s.stream_id),
        cpu = or_null(s.cpu), period = or_null(s.period), callchain = or_null(callchain),
        phys_addr = or_null(s.phys_addr), data_page_size = or_null(s.data_page_size),
        code_page_size = or_null(s.code_page_size));
}

fn print_record(record: EventRecord) {
    match record {
        EventRecord::Sample(sample) => print_sample(sample),
        EventRecord::Comm(r) => print_line!("record", "COMM", pid = r.pid, tid = r.tid,
            comm = string(r.name)),
        EventRecord::Fork(r) => print_line!("record", "FORK", pid = r.pid, ppid = r.ppid,
            tid = r.tid, ptid = r.ptid, time = r.timestamp),
        EventRecord::Exit(r) => print_line!("record", "EXIT", pid = r.pid, ppid = r.ppid,
            tid = r.tid, ptid = r.ptid, time = r.timestamp),
        EventRecord::Mmap(r) => print_line!("record", "MMAP", pid = r.pid, tid = r.tid,
            start = r.address, len = r.length, pgoff = r.page_offset, filename = string(r.path)),
        EventRecord::Mmap2(r) => print_line!("record", "MMAP2", pid = r.pid, tid = r.tid,
            start = r.address, len = r.length, pgoff = r.page_offset, prot = r.protection,
            flags = r.flags, filename = string(r.path)),
        EventRecord::Lost(r) => print_line!("record", "LOST", id = r.id, lost = r.count),
        _ => {}
    }
}

fn print_all(reader: PerfFileReader<impl Read>) -> Result<(), Box<dyn Error>> {
    let PerfFileReader { mut perf_file, mut record_iter } = reader;
    while let Some(record) = record_iter.next_record(&mut perf_file)? {
        if let PerfFileRecord::EventRecord { record, .. } = record {
            print_record(record.parse()?);
        }
    }
    if let Some(name) = perf_file.hostname()? {
        print_line!("feature", "HOSTNAME", hostname = quoted(name.as_bytes()));
    }
    if let Some(cpus) = perf_file.nr_cpus()? {
        print_line!("feature", "NRCPUS", nr_cpus_avail = cpus.nr_cpus_available,
            nr_cpus_online = cpus.nr_cpus_online);
    }
    Ok(())
}

fn read(path: &str) -> Result<(), Box<dyn Error>> {
    if path == "-" {
        return print_all(PerfFileReader::parse_pipe(stdin().lock())?);
    }
    print_all(PerfFileReader::parse_file(BufReader::new(File::open(path)?))?)
}

fn main() -> ExitCode {
    let path = std::env::args().nth(1).unwrap_or("perf.data".into());
    if let Err(error) = read(&path) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
