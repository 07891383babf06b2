// How `tomte info` asks libomptarget about hardware, with no program and so no images. Private.
#pragma once

struct device_properties;

// Gets either a device or the reason why the plugin offers none.
typedef void survey_visitor(const char *plugin, const struct device_properties *device,
                            const char *reason);

__attribute__((visibility("default"))) void tomte_link_survey(survey_visitor *visit);
