/* Symbols are hidden by default; this marks those that probes in other libraries use. */
#ifndef TAUT_RECORD_EXPORT_H
#define TAUT_RECORD_EXPORT_H

#define TAUT_EXPORT __attribute__((visibility("default")))

#endif
