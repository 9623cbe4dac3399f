package dev.longshore.core;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'secretProperties': {'token': 't'}                                 | secretProperties needs secretRef
            'secretRef': {'name': 's'}, 'secretProperties': {'PGHOST': 'h'}    | sets PGHOST
            'secretRef': {'name': 's'}, 'secretProperties': {'a': 'my value'}  | secretProperties.a must be a key
            'properties': {'localSocket': '/data/socket'}                      | sets localSocket
            'tls': {}                                                          | tls.secretRef is required
            'tls': {'secretRef': {'name': '../ca'}}                            | tls.secretRef.name must be
            'driver': {}                                                       | driver needs either
            'driver': {'image': 'jars'}                                        | driver needs either
            'driver': {'path': 'a.jar', 'sha256': 'DIGEST'}                    | driver needs either
            'driver': {'image': 'jars', 'path': '/'}                           | driver.path must be
            'driver': {'image': 'jars', 'path': '--help'}                      | driver.path must be
            'driver': {'url': 'https://jars.test/a.jar'}                       | driver.sha256 must be
            'driver': {'url': 'ftp://jars.test/a.jar', 'sha256': 'DIGEST'}     | driver.url must be
            'driver': {'url': 'file://jars.test/a.jar', 'sha256': 'DIGEST'}    | driver.url must be
            'driver': {'url': 'https://a:b@jars.test/a', 'sha256': 'DIGEST'}   | driver.url holds a password
            """)
    void aMistakeIsRefusedByItsField(String fields, String words) {
        assertThatThrownBy(() -> settings(", " + fields.replace("DIGEST", "0".repeat(64)), "{}"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'name': 'a'}                  | a     | /data                   | volumes[0] needs one of
            {'name': 'a', 'emptyDir': {}}  | token | /data                   | volumeMounts[0].name must be
            {'name': 'a', 'emptyDir': {}}  | a     | data                    | volumeMounts[0].mountPath must be
            {'name': 'a', 'emptyDir': {}}  | a     | //run/longshore/socket/ | volumeMounts[0].mountPath must be
            {'name': 'a', 'emptyDir': {}}  | a     | /data/../tmp            | volumeMounts[0].mountPath must be
            """)
    void aWrongVolumeIsRefusedByItsField(String volume, String name, String path, String words) {
        String executor =
                "{'volumes': [%s], 'volumeMounts': [{'name': '%s', 'mountPath': '%s'}]}".formatted(volume, name, path);
        assertThatThrownBy(() -> settings("", executor)).hasMessageContaining(words);
    }

    private static void settings(String moreSource, String executor) {
        Specs.settings(
                "n",
                "j",
                "{'source': {'url': 'jdbc:h2:mem:a'%s}, 'target': {'url': 'jdbc:h2:mem:b'}, 'executor': %s}"
                        .formatted(moreSource, executor));
    }
}
