package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotasTest {
    private static List<String> claims(String quotaSpec, String namespace, String sourceUrl, String targetUrl) {
        var quotas = new Quotas(List.of(Quota.of("q", Specs.quota(quotaSpec))), 10);
        JobSettings job = Specs.settings(
                namespace, "j", "{'source': {'url': '%s'}, 'target': {'url': '%s'}}".formatted(sourceUrl, targetUrl));
        return quotas.claimsOf(job).stream()
                .map(claim -> claim.cost() + " of " + quotas.get(claim.quota()).title())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "db.shop.svc:5432 | shop | //db/x | true",
                "db.shop.svc:5432 | other | //db/x | false",
                "db.shop.svc:5432 | other | //DB.Shop:5432/x | true",
                "db.shop.svc:5432 | other | //db.shop.svc.cluster.local./x | true",
                "db.shop.svc:5432 | other | //db.shop.svc.corp.example:05432/x?ssl=true | true",
                "db.shop.svc:5432 | other | //db.shop:5433/x | false",
                "db.shop.svc:5432 | other | //standby.example.org:5432,db.shop/x | true",
                "DB.shop.svc.cluster.local | shop | //db:6000/x | true",
                "db:5432 | other | //db.shop.svc/x | true",
                "db-0.db.shop.svc | shop | //db-0.db/x | true",
                "*.shop.svc:5432 | shop | //db/x | true",
                "*.svc.cluster.local | shop | //db/x | true",
                "pg?.example.org:* | shop | //PG1.example.org/x | true",
                "pg?.example.org | shop | //pg12.example.org/x | false",
                "10.0.4.7:5432 | shop | //10.0.04.007/x | true",
                "10.0.4.7:5432 | shop | //10.1031/x | true",
                "10.0.4.7:5432 | shop | //[::ffff:10.0.4.7]:5432/x | true",
                "10.0.4.*:5432 | shop | //10.0.5.7/x | false",
                "[fd00::1]:5432 | shop | //[FD00:0:0::0001]/x | true",
            })
    void anotherSpellingDoesNotSlipPast(String endpoint, String namespace, String url, boolean applies) {
        List<String> claims = claims(
                "{'endpoints': ['" + endpoint + "'], 'maxConnections': 5}",
                namespace,
                "jdbc:postgresql:" + url,
                "jdbc:h2:mem:x");

        assertThat(claims.contains("1 of LoadQuota q")).isEqualTo(applies);
    }

    @Test
    void aServerAtBothEndsPaysTwiceUnderItsDefault() {
        assertThat(claims(
                        "{'endpoints': ['elsewhere']}",
                        "shop",
                        "jdbc:postgresql://db/a",
                        "jdbc:postgresql://db.shop.svc:5432/b"))
                .containsExactly("2 of the default quota of 10 connections for db.shop:5432");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'maxConnections': 50}", "{'endpoints': ['db'], 'maxConcurrency': 3}"})
    void theDefaultStaysUnlessAQuotaLimitsThatServersConnections(String spec) {
        assertThat(claims(spec, "shop", "jdbc:postgresql://db/a", "jdbc:h2:mem:x"))
                .containsExactly("1 of LoadQuota q", "1 of the default quota of 10 connections for db.shop:5432");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3306 | jdbc:mysql://db/x
            3306 | jdbc:mariadb://other:3307,db/x?connectTimeout=1
            3050 | jdbc:firebird://db//data/x.fdb
            1433 | jdbc:sqlserver://db;databaseName=x
            1434 | jdbc:sqlserver://db\\\\sales:1434;databaseName=x
            1521 | jdbc:oracle:thin:@//db/x
            1522 | jdbc:oracle:thin:@db:1522:x
            2484 | jdbc:oracle:thin:@tcps://db:2484/x
            """)
    void eachKindOfUrlShowsItsServer(int port, String url) {
        assertThat(claims(
                        "{'endpoints': ['db.shop.svc:" + port + "'], 'maxConnections': 5}",
                        "shop",
                        url,
                        "jdbc:h2:mem:x"))
                .contains("1 of LoadQuota q");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://decoy/a?PGHOST=db                         | sets PGHOST
            jdbc:postgresql://decoy;,db/a                               | must have the form
            jdbc:mysql://address=(host=db)(port=3306)/a                 | must have the form
            jdbc:mysql://decoy,(host=db)/a                              | must have the form
            jdbc:mariadb:sequential://decoy,db/a                        | must have the form
            jdbc:mysql:replication://db,standby/a                       | must have the form
            jdbc:mysql://decoy/a?x=1&localsocket=/data/socket           | sets localsocket
            jdbc:mysql://decoy/a?permitRedirect=true                    | sets permitRedirect
            jdbc:mysql://db/a?pool                                      | sets pool
            jdbc:sqlserver://decoy;serverName=db                        | sets serverName
            jdbc:firebirdsql:db/3050:a                                  | must have the form
            jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=db)(PORT=1))) | must have the form
            """)
    void aServerThatQuotasWouldNotSeeIsRefused(String url, String words) {
        assertThatThrownBy(() -> claims("{}", "shop", url, "jdbc:h2:mem:x")).hasMessageContaining(words);
    }

    @ParameterizedTest
    @CsvSource({
        "2027-01-04T06:59:59Z, 20", "2027-01-04T07:00:00Z, 4", "2027-01-04T11:30:00Z, 2", "2027-01-04T17:00:00Z, 20",
                "2027-01-03T09:00:00Z, 20",
        "2027-07-05T06:00:00Z, 4", "2027-01-08T21:00:00Z, 40", "2027-01-09T04:59:00Z, 40", "2027-01-09T05:00:00Z, 20",
                "2027-01-08T04:00:00Z, 20"
    })
    void windowsFollowTheZonesClockAndMayCrossMidnight(Instant now, int connections) {
        Quota quota = Quota.of("q", Specs.quota("""
                {'maxConnections': 20, 'maxConcurrency': 8, 'timeZone': 'Europe/Berlin', 'windows': [
                  {'days': ['Mon', 'Tue'], 'from': '08:00', 'to': '18:00', 'maxConnections': 4},
                  {'from': '12:00', 'to': '13:00', 'maxConnections': 2},
                  {'days': ['Fri'], 'from': '22:00', 'to': '06:00', 'maxConnections': 40}]}"""));

        assertThat(quota.capacityAt(now)).isEqualTo(new Capacity(connections, 8, Long.MAX_VALUE));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "{'timeZone': 'Berlin'} | spec.timeZone",
                "{'maxBytesPerSecond': '200MB'} | spec.maxBytesPerSecond",
                "{'endpoints': ['jdbc:postgresql://db:5432/x']} | spec.endpoints[0]"
            })
    void aQuotaThatCannotBeUnderstoodGrantsNothing(String spec, String field) {
        Quota quota = Quota.of("q", Specs.quota(spec));

        assertThat(quota.problem()).startsWith(field);
        assertThat(quota.capacityAt(Instant.EPOCH).connections()).isZero();
        assertThat(claims(spec, "shop", "jdbc:postgresql://db/a", "jdbc:h2:mem:x"))
                .contains("1 of LoadQuota q");
    }
}
