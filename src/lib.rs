mod config;
mod plan;
mod text;
