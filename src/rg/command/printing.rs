//! Sets up ripgrep's printers from a command line.

use grep_printer::{
    ColorSpecs, JSONBuilder, PathPrinterBuilder, StandardBuilder, SummaryBuilder, SummaryKind, default_color_specs,
};

use super::Request;
use super::flags::{Flags, Mode};

pub struct Printing {
    pub printer: Printer,
    pub has_color: bool,
    pub counts_lines: bool,
    /// What stands between the lines of two files, with its line terminator.
    pub file_separator: Vec<u8>,
}

pub enum Printer {
    Lines(StandardBuilder),
    Summary(SummaryBuilder),
    Json(JSONBuilder),
    Paths(PathPrinterBuilder),
}

impl Printing {
    /// `paths` are those to search, and `is_one_file` says that there is one and it is no directory.
    pub fn new(flags: &Flags, request: &Request, paths: &[String], is_one_file: bool) -> Self {
        let colors = ColorSpecs::new(&[default_color_specs(), flags.colors.clone()].concat());
        let shows_path = flags.with_filename.unwrap_or(flags.vimgrep || !is_one_file);
        let has_column = flags.column.unwrap_or(flags.vimgrep);
        let has_heading = flags.heading.unwrap_or(request.is_terminal) && !flags.vimgrep;
        let path_terminator = flags.null.then_some(0);
        let replacement = flags.replace.clone().map(String::into_bytes);
        let summary = |kind| {
            let mut builder = SummaryBuilder::new();
            builder.kind(kind).color_specs(colors.clone()).stats(flags.has_stats()).exclude_zero(!flags.include_zero);
            builder.path(shows_path).path_terminator(path_terminator).separator_path(flags.path_separator);
            Printer::Summary(builder)
        };
        let printer = match flags.mode {
            Mode::Files | Mode::Types => {
                let mut builder = PathPrinterBuilder::new();
                builder
                    .color_specs(colors)
                    .separator(flags.path_separator)
                    .terminator(path_terminator.unwrap_or(b'\n'));
                Printer::Paths(builder)
            }
            Mode::FilesWithoutMatch if flags.quiet => summary(SummaryKind::QuietWithoutMatch),
            _ if flags.quiet => summary(SummaryKind::QuietWithMatch),
            Mode::FilesWithoutMatch => summary(SummaryKind::PathWithoutMatch),
            Mode::FilesWithMatches => summary(SummaryKind::PathWithMatch),
            Mode::Count => summary(SummaryKind::Count),
            Mode::CountMatches => summary(SummaryKind::CountMatches),
            Mode::Json => Printer::Json(JSONBuilder::new().replacement(replacement).clone()),
            Mode::Lines => {
                let mut builder = lines(flags);
                builder.color_specs(colors).replacement(replacement).column(has_column).heading(has_heading);
                builder.path(shows_path).path_terminator(path_terminator);
                Printer::Lines(builder)
            }
        };
        let separator = match printer {
            Printer::Lines(_) if has_heading => Some([].as_slice()),
            Printer::Lines(_) if flags.context_lines() != (0, 0) => flags.context_separator.as_deref(),
            _ => None,
        };
        let counts_lines = match printer {
            Printer::Lines(_) => has_column || flags.vimgrep || (request.is_terminal && paths != ["-"]),
            Printer::Json(_) => true,
            _ => false,
        };
        Self {
            has_color: flags.color.unwrap_or(request.prefers_color),
            counts_lines: flags.line_number.unwrap_or(counts_lines),
            file_separator: separator.map_or_else(Vec::new, |text| [text, flags.line_terminator().as_bytes()].concat()),
            printer,
        }
    }
}

fn lines(flags: &Flags) -> StandardBuilder {
    let mut builder = StandardBuilder::new();
    builder
        .stats(flags.has_stats())
        .only_matching(flags.only_matching)
        .per_match(flags.vimgrep)
        .per_match_one_line(true)
        .byte_offset(flags.byte_offset)
        .trim_ascii(flags.trim)
        .max_columns(Some(flags.max_columns).filter(|&columns| columns > 0))
        .max_columns_preview(flags.max_columns_preview)
        .separator_path(flags.path_separator)
        .separator_context(flags.context_separator.clone())
        .separator_field_match(flags.field_match_separator.clone())
        .separator_field_context(flags.field_context_separator.clone());
    builder
}
