//! Real programs, each probed whole in every mode, must do what they do without the agent. Slow.

mod compare;
mod languages;
mod other_agents;
mod servers;
mod tools;
