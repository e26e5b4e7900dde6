// Finds what a fabric costs the jobs that share it. docs/models.md gives the method.
#pragma once

#include "sim/analysis/observer.hpp"
#include "sim/tenants/tenants_spec.hpp"

namespace closim::inline tenants {

// Throws the InputErrors that analyze_tenants() would.
void check_tenants(const Cluster& cluster, const TenantsSpec& spec, Warnings& warnings);

// `result` has the fabric and its economics. This adds its tenants and their warnings. If
// `only_against_limit`, it samples no further once the 95th percentile is plainly over the limit.
void analyze_tenants(const Cluster& cluster, const TenantsSpec& spec, const Observer& observer,
                     Result& result, bool only_against_limit = false);

}  // namespace closim::inline tenants
